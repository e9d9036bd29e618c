import { useMay, useSession } from "../session/session";
import type { Subject } from "./families";

/** What the person may do to a working copy. Nothing that Git manages is changed from here. */
export function useRights({ family, document }: Subject) {
  const may = useMay();
  const { authoring, promotes } = useSession();
  const ours = !document.managed_by_git;
  return {
    edit: ours && authoring && may(`${family.prefix}s_update`),
    request: ours && may("release_requests_create"),
    release: ours && may(`${family.prefix}s_release`),
    promote: promotes && may(`${family.prefix}s_promote`),
  };
}
