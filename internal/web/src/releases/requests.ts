import type { Output } from "../api/client";
import { useApi } from "../api/hooks";
import type { Subject } from "../documents/families";
import { useMay } from "../session/session";

export type ReleaseRequest = Output<"release_requests_get">;

/** The requests that wait for a releaser. */
export function useOpenRequests() {
  const enabled = useMay()("release_requests_list");
  return useApi("release_requests_list", { phase: "OPEN", limit: 200 }, { enabled, refetchInterval: 15_000 });
}

/** The open request for a draft as it is now: null if there is none, and undefined until that is known. */
export function useOpenRequest({ family, id, document }: Subject) {
  const { data, isLoading } = useOpenRequests();
  if (isLoading) return undefined;
  return (
    data?.items.find(({ draft }) => draft?.kind === family.kind && draft.id === id && draft.hash === document.hash) ??
    null
  );
}
