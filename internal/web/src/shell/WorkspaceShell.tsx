import { LogOut } from "lucide-react";
import { useApi } from "../api/hooks";
import { useOpenRequests } from "../releases/requests";
import { SearchButton } from "../search/SearchButton";
import { Expiry } from "../session/Expiry";
import { signOut, workspacePath } from "../session/enter";
import { useMay, useSession } from "../session/session";
import { IconButton } from "../ui/Button";
import { navigation } from "./navigation";
import { Shell } from "./Shell";

export function WorkspaceShell() {
  const { user } = useSession();
  const may = useMay();
  const waiting = useOpenRequests().data?.items.length;
  const sections = navigation.map(({ title, destinations }) => ({
    title,
    destinations: destinations
      .filter(({ right }) => may(right))
      .map((destination) => ({ ...destination, count: destination.to === "/releases" ? waiting : 0 })),
  }));
  const head = (
    <>
      <WorkspaceSwitcher />
      <SearchButton />
    </>
  );
  const foot = (
    <>
      <span className="truncate grow muted" title={user}>
        {user}
      </span>
      <IconButton icon={LogOut} label="Sign out" onClick={signOut} />
    </>
  );
  return (
    <>
      <Shell head={head} foot={foot} sections={sections} />
      <Expiry />
    </>
  );
}

function WorkspaceSwitcher() {
  const { name } = useSession();
  const names = useApi("workspaces_list", {}, { staleTime: 60_000 }).data?.names ?? [name];
  // A new page starts with nothing of the old workspace in its cache.
  return (
    <select
      aria-label="Workspace"
      value={name}
      onChange={(event) => location.assign(workspacePath(event.target.value))}
    >
      {names.map((candidate) => (
        <option key={candidate}>{candidate}</option>
      ))}
    </select>
  );
}
