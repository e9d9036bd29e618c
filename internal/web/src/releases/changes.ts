import { useQuery } from "@tanstack/react-query";
import { call, type Output } from "../api/client";
import { hasStatus } from "../api/error";
import { once } from "../api/hooks";
import { type Definition, type Family, familyOf } from "../documents/families";

/** The bodies that a release would put live, each by its hash. */
export type Proposal = Pick<Output<"pipelines_preview_release">, "draft" | "members" | "dependencies">;
type Digest = NonNullable<Proposal["draft"]>;

export interface Body {
  version: number;
  hash: string;
  definition: Definition;
}

/** A body beside the release that it takes the place of. */
export interface Change {
  family: Family;
  id: string;
  before?: Body;
  after: Body;
  /** Who last edited it, while it is a draft. */
  editor?: string;
}

function unlessMissing(error: unknown): undefined {
  if (!hasStatus(error, 404)) throw error;
}

async function changeOf({ kind, id = "", version = 0, hash = "" }: Digest, signal: AbortSignal): Promise<Change> {
  const family = familyOf(kind);
  const read = (version: number) => call(`${family.prefix}s_get_version`, { id, version }, signal);
  const [numbered, versions] = await Promise.all([
    read(version).catch(unlessMissing),
    call(`${family.prefix}s_list_versions`, { id, limit: 200 }, signal).catch(unlessMissing),
  ]);
  // What is shown must be what an approval names, whatever the draft has become since.
  const exact = numbered?.hash === hash ? numbered : undefined;
  const { definition } = exact ?? (await call(`${family.prefix}s_history_get`, { id, hash }, signal));
  const earlier = versions?.items.filter((other) => other.version < version && other.state !== "DRAFT") ?? [];
  const base = earlier.find((other) => other.current) ?? earlier.find((other) => other.state === "RELEASED");
  return {
    family,
    id,
    before: base && { version: base.version, hash: base.hash, definition: (await read(base.version)).definition },
    after: { version, hash, definition },
    editor: exact?.edited_by.user,
  };
}

/** Reads the draft of a proposal, and then its members, each beside its release. */
export function useChanges({ draft = {}, members = [], dependencies = [] }: Proposal) {
  const isMember = ({ kind, id, version }: Digest) =>
    members.some((member) => member.kind === kind && member.id === id && member.version === version);
  const digests = dependencies.filter(isMember);
  return useQuery({
    queryKey: ["changes", draft, digests],
    queryFn: ({ signal }) =>
      Promise.all([changeOf(draft, signal), ...digests.map((digest) => changeOf(digest, signal))]),
    ...once,
    gcTime: 0,
  });
}
