import { useApi } from "../api/hooks";

/** Suggests pipelines to the field whose `list` is this id. */
export function PipelineIds({ id, released }: { id: string; released?: boolean }) {
  const pipelines = useApi("pipelines_list", { limit: 200 }).data?.items ?? [];
  return (
    <datalist id={id}>
      {pipelines
        .filter((pipeline) => !released || pipeline.current_version)
        .map((pipeline) => (
          <option key={pipeline.id} value={pipeline.id} label={pipeline.display_name} />
        ))}
    </datalist>
  );
}
