import { BookOpen, GitPullRequest, Network, Table2 } from "lucide-react";
import { useEffect, useRef } from "react";
import { queryClient, useApi } from "../api/hooks";
import { type Destination, Shell } from "../shell/Shell";
import { Notice } from "../ui/States";
import { useNodesTitle } from "./project";

/** Files change under the page, and agents propose at any time. */
const watching = { refetchInterval: 1500 };

export function ProjectShell() {
  const { data: project, error } = useApi("project_get", {}, watching);
  const isDbt = project?.kind === "dbt";
  const pending = useApi("proposals_list", { status: "pending", limit: 200 }, { ...watching, enabled: isDbt });
  useRereadOn(project?.revision);
  const destinations: Destination[] = [
    { to: "/graph", label: "Graph", icon: Network },
    { to: "/nodes", label: useNodesTitle(), icon: Table2 },
    { to: "/glossary", label: "Glossary and rules", icon: BookOpen },
    ...(isDbt
      ? [{ to: "/proposals", label: "Proposals", icon: GitPullRequest, count: pending.data?.items.length }]
      : []),
  ];
  const head = error && project && (
    <Notice tone="warn" title="Out of date">
      {error.message}
    </Notice>
  );
  const reader = project?.read_only ? "Read-only" : "To edit, open the link that dp serve printed";
  const foot = (
    <span className="grow muted small">{project && (project.read_only || !project.signed_in) && reader}</span>
  );
  return <Shell head={head} sections={[{ title: project?.name, destinations }]} foot={foot} />;
}

function useRereadOn(revision: number | undefined) {
  const seen = useRef(revision);
  useEffect(() => {
    if (seen.current !== undefined && seen.current !== revision) void queryClient.invalidateQueries();
    seen.current = revision;
  }, [revision]);
}
