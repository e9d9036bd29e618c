import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import type { LucideIcon } from "lucide-react";
import { createContext, memo, use } from "react";
import type { Tone } from "../ui/Badge";

export interface GraphNode {
  id: string;
  title: string;
  subtitle?: string;
  icon?: LucideIcon;
  tone?: Tone;
  /** A busy node has a spinner in place of its icon. */
  busy?: boolean;
  faded?: boolean;
}

export type CardNode = Node<{ node: GraphNode; chosen: boolean }, "card">;

export const ChooseContext = createContext<((id: string) => void) | undefined>(undefined);

export const GraphCard = memo(({ data: { node, chosen } }: NodeProps<CardNode>) => {
  const choose = use(ChooseContext);
  const Icon = node.icon;
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <button
        type="button"
        className="graph-card"
        data-tone={node.tone ?? "neutral"}
        data-faded={node.faded}
        aria-pressed={chosen}
        title={node.title}
        onClick={() => choose?.(node.id)}
      >
        {(node.busy || Icon) && (
          <span className="graph-icon">{node.busy ? <span className="spinner" /> : Icon && <Icon aria-hidden />}</span>
        )}
        <span className="grow">
          <strong className="truncate">{node.title}</strong> <small className="truncate">{node.subtitle}</small>
        </span>
      </button>
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </>
  );
});
