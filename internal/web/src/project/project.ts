import type { Output } from "../api/client";
import { useApi } from "../api/hooks";

export type Proposal = Output<"proposals_get">;

export function useProject() {
  return useApi("project_get", {}).data;
}

/** Only the person's token saves and decides, and only in a dbt project that is not served read-only. */
export function useMayWrite(): boolean {
  const project = useProject();
  return Boolean(project?.signed_in && !project.read_only);
}

export function useNodesTitle(): string {
  return useProject()?.kind === "manifests" ? "Nodes" : "Models";
}

export function nodePath(name: string): string {
  return `/nodes/${encodeURIComponent(name)}`;
}
