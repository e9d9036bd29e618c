import { Badge } from "../ui/Badge";
import type { Document } from "./families";

type Entry = Pick<Document, "state" | "version" | "current_version" | "not_ready" | "managed_by_git">;

/** Where a working copy or a version stands, as badges. */
export function Standing({ of }: { of: Entry }) {
  const { state, version, current_version: live } = of;
  return (
    <span className="row">
      {live && <Badge tone="good">Live v{live}</Badge>}
      {state === "DRAFT" && <Badge tone="warn">Draft v{version}</Badge>}
      {state === "RELEASED" && version !== live && <Badge>Released v{version}</Badge>}
      {state === "DISCARDED" && <Badge>Discarded v{version}</Badge>}
      {of.managed_by_git && <Badge>Git</Badge>}
      {of.not_ready && <Badge tone="bad">Not ready</Badge>}
    </span>
  );
}
