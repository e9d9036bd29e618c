import { ApiError } from "./error";
import { parseJson, toJson } from "./json";
import { type Failure, type Operations, routes } from "./operations.gen";

export type Operation = keyof Operations;
export type Input<Name extends Operation> = Operations[Name]["input"];
export type Output<Name extends Operation> = Operations[Name]["output"];
/** One element of what a list gives. */
export type Item<Name extends Operation> = Output<Name> extends { items: (infer Element)[] } ? Element : never;

/** Whom every request is from. With a token, the session's cookie is not sent. */
export const caller: { workspace?: string; token?: string } = {};

function cookie(name: string): string | undefined {
  const pair = document.cookie.split("; ").find((candidate) => candidate.startsWith(`${name}=`));
  return pair?.slice(name.length + 1);
}

/** Sends a request as the caller, and throws an ApiError for any answer but a success. */
export async function send(url: string, init: RequestInit = {}): Promise<Response> {
  const headers = new Headers(init.headers);
  const csrf = caller.token ? undefined : cookie("dp_csrf");
  if (caller.token) headers.set("Authorization", `Bearer ${caller.token}`);
  if (caller.workspace) headers.set("DP-Workspace", caller.workspace);
  if (csrf) headers.set("DP-CSRF-Token", csrf);
  const response = await fetch(url, { ...init, headers, credentials: caller.token ? "omit" : "same-origin" });
  if (response.ok) return response;
  if (!response.headers.get("Content-Type")?.startsWith("application/json")) {
    throw new Error(`The server answered ${response.status} ${response.statusText}`);
  }
  const { error } = parseJson(await response.text()) as { error: Failure };
  throw new ApiError(error, response.status);
}

/** Whether this browser has the cookies of a session, which may have ended since. */
export function hasSession(): boolean {
  return cookie("dp_csrf") !== undefined;
}

/** Puts each field of an input where its route has it: in the path, a header, the body or the query. */
export function request<Name extends Operation>(name: Name, input: Input<Name>, signal?: AbortSignal) {
  const { method, path, headers: headerNames } = routes[name];
  const fields = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  const take = (field: string) => {
    const value = String(fields.get(field) ?? "");
    fields.delete(field);
    return value;
  };
  // A URL spells the id finance/revenue as finance.revenue.
  const segment = (field: string) =>
    encodeURIComponent(field === "id" || field === "node" ? take(field).replaceAll("/", ".") : take(field));
  const url = path.replace(/\{(\w+)\}/g, (_, field: string) => segment(field));
  const headers = new Headers();
  for (const header of headerNames) if (fields.has(header)) headers.set(header, take(header));
  if (method === "POST" || method === "PUT") {
    headers.set("Content-Type", "application/json");
    return send(url, { method, headers, signal, body: toJson(Object.fromEntries(fields)) });
  }
  const query = new URLSearchParams(
    [...fields].filter(([, value]) => value !== "").map(([key, value]) => [key, String(value)]),
  );
  return send(query.size ? `${url}?${query}` : url, { method, headers, signal });
}

export async function call<Name extends Operation>(name: Name, input: Input<Name>, signal?: AbortSignal) {
  const response = await request(name, input, signal);
  return (parseJson(await response.text()) as { data: Output<Name> }).data;
}

/** Saves what an operation answers with as a file. A link could not name the workspace. */
export async function download<Name extends Operation>(name: Name, input: Input<Name>, fileName: string) {
  const response = await request(name, input);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = fileName;
  link.click();
  URL.revokeObjectURL(link.href);
}
