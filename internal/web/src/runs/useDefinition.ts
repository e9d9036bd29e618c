import { once, useApi } from "../api/hooks";
import type { PipelineDefinition } from "../documents/families";
import type { Run } from "../execution/useRun";

/** The body that a run ran, if it is still kept: a release by its number, and a draft by its hash. */
export function useDefinition({ pipeline, draft = false, hash = "" }: Run): PipelineDefinition | undefined {
  const { id = "", version = 0 } = pipeline ?? {};
  const resolved = id !== "" && hash !== "";
  const release = useApi("pipelines_get_version", { id, version }, { ...once, enabled: resolved && !draft });
  const edit = useApi("pipelines_history_get", { id, hash }, { ...once, enabled: resolved && draft });
  return (draft ? edit : release).data?.definition;
}
