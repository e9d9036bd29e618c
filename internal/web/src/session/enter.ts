import { call, caller, hasSession, send } from "../api/client";
import { hasStatus } from "../api/error";

const lastWorkspace = "dp.workspace";

export function workspacePath(name: string): string {
  return `/w/${name}`;
}

export async function signIn(token: string) {
  await send("/session", { method: "POST", headers: { Authorization: `Bearer ${token.trim()}` } });
}

export async function signOut() {
  await send("/logout", { method: "POST" }).catch((error: unknown) => {
    // A session that has ended by itself is as good as signed out.
    if (!hasStatus(error, 401)) throw error;
  });
  sessionStorage.clear();
  location.assign("/");
}

/** Takes the token of a sign-in link out of the address, and out of the tab's history. */
export function takeLinkToken(): string | null {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) history.replaceState(null, "", location.pathname + location.search);
  return token;
}

/** The workspace in the address. An address without one is moved into the last that was used. */
async function chooseWorkspace(): Promise<string | undefined> {
  const named = /^\/w\/([a-z0-9-]+)/.exec(location.pathname)?.[1];
  if (named) return named;
  const { names } = await call("workspaces_list", {});
  const chosen = names.find((name) => name === localStorage.getItem(lastWorkspace)) ?? names[0];
  if (chosen) history.replaceState(null, "", workspacePath(chosen) + location.pathname + location.search);
  return chosen;
}

/** Gives the session that the address leads into, or null if the person has to sign in first. */
export async function enter() {
  // A link that differs from the open page only in its fragment loads nothing by itself.
  addEventListener("hashchange", () => location.hash.startsWith("#token=") && location.reload());
  const token = takeLinkToken();
  if (token) await signIn(token);
  if (!hasSession()) return null;
  try {
    caller.workspace = await chooseWorkspace();
    if (!caller.workspace) throw new Error("You have no role in any workspace. Ask an admin to bind you to one.");
    const session = await call("workspaces_current", {});
    localStorage.setItem(lastWorkspace, session.name);
    return session;
  } catch (error) {
    if (hasStatus(error, 401)) return null;
    throw error;
  }
}
