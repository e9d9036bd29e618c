import { Check, type LucideIcon, X } from "lucide-react";
import { useMemo } from "react";
import type { PipelineDefinition, PipelineNode } from "../documents/families";
import type { NodeStatus } from "../execution/useRun";
import { Graph, type GraphNode } from "../graph/Graph";
import { toneOf } from "../ui/Badge";
import { count, duration, sentence } from "../ui/format";
import { destinationOf, iconOf, originOf } from "./nodes";

interface Props {
  definition: PipelineDefinition;
  /** A run's nodes, which colour the graph. */
  statuses?: NodeStatus[];
  selected?: string;
  onSelect?: (id: string) => void;
}

export function PipelineGraph({ definition, statuses, selected, onSelect }: Props) {
  const nodes = useMemo(() => {
    const statusOf = new Map(statuses?.map((status) => [status.id, status]));
    return (definition.nodes ?? []).map((node) => cardOf(node, statusOf.get(node.id ?? "")));
  }, [definition, statuses]);
  const edges = useMemo(
    () =>
      (definition.nodes ?? []).flatMap(({ id = "", depends_on = [] }) => depends_on.map((from) => ({ from, to: id }))),
    [definition],
  );
  return <Graph label="The pipeline's nodes" nodes={nodes} edges={edges} selected={selected} onSelect={onSelect} />;
}

const outcomeIcons: Record<string, LucideIcon> = { SUCCEEDED: Check, FAILED: X };

function cardOf(node: PipelineNode, status: NodeStatus | undefined): GraphNode {
  const { id = "" } = node;
  const card = {
    id,
    title: id,
    icon: iconOf(node),
    subtitle: [originOf(node), destinationOf(node)].filter(Boolean).join(" → "),
  };
  if (!status) return card;
  return {
    ...card,
    subtitle: progressOf(status),
    icon: outcomeIcons[status.phase] ?? card.icon,
    tone: toneOf(status.phase),
    busy: status.phase === "RUNNING",
    faded: status.phase === "SKIPPED",
  };
}

function progressOf({ phase, rows = 0, duration_ms = 0, withheld }: NodeStatus): string {
  if (withheld) return phase === "SKIPPED" ? "Withheld" : `${count(rows, "row")} withheld`;
  if (phase === "SUCCEEDED") return `${count(rows, "row")} · ${duration(duration_ms)}`;
  return phase === "RUNNING" && rows > 0 ? `${count(rows, "row")} so far` : sentence(phase);
}
