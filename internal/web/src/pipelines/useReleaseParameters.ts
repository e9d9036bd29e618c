import { useApi } from "../api/hooks";
import { useDebounced } from "../ui/useDebounced";

/** The parameters of the release that a pin names, once its id is a released pipeline's. */
export function useReleaseParameters(id: string, pinned: number | undefined) {
  // A search finds nothing for half an id, where reading it would fail.
  const q = useDebounced(id, 150);
  const found = useApi("pipelines_list", { q, limit: 200 }, { enabled: q !== "" }).data?.items;
  const current = found?.find((pipeline) => pipeline.id === id)?.current_version;
  const version = pinned ?? current ?? 0;
  const release = useApi("pipelines_get_version", { id, version }, { enabled: current !== undefined });
  return release.data && (release.data.definition.parameters ?? {});
}
