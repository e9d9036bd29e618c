import { Boxes, Camera, Database, type LucideIcon, MonitorUp, Sprout, Table2, Workflow } from "lucide-react";
import { useMemo } from "react";
import type { Output } from "../api/client";
import { changeTones } from "../explain/ReviewView";
import { Graph, type GraphNode } from "../graph/Graph";
import { sentence } from "../ui/format";

const icons: Record<string, LucideIcon> = {
  source: Database,
  table: Database,
  seed: Sprout,
  model: Table2,
  snapshot: Camera,
  exposure: MonitorUp,
  pipeline: Workflow,
};

interface Props {
  label: string;
  view: Pick<Output<"graph_get">, "nodes" | "edges">;
  /** A proposal's changes, by node. They colour the graph, and what has none fades. */
  changes?: Record<string, string>;
  selected?: string;
  onSelect?: (name: string) => void;
}

export function ProjectGraph({ view, changes, ...graph }: Props) {
  const nodes = useMemo(() => {
    const changeOf = new Map(Object.entries(changes ?? {}));
    return view.nodes.map(({ name, short, kind, label, group, unreadable }): GraphNode => {
      const change = changeOf.get(name);
      const note = unreadable ? "SQL not read" : (label ?? group);
      return {
        id: name,
        title: short ?? name,
        subtitle: change ? sentence(change) : [sentence(kind), note].filter(Boolean).join(" · "),
        icon: icons[kind] ?? Boxes,
        tone: change ? changeTones[change] : undefined,
        faded: changes && !change,
      };
    });
  }, [view, changes]);
  return <Graph {...graph} nodes={nodes} edges={view.edges} />;
}
