import { type Edge, Position, ReactFlow } from "@xyflow/react";
import "@xyflow/react/dist/base.css";
import { useMemo, useRef } from "react";
import { Camera } from "./Camera";
import { type CardNode, ChooseContext, GraphCard, type GraphNode } from "./GraphCard";
import { type GraphEdge, nodeSize, place } from "./layout";
import "./Graph.css";

export type { GraphEdge, GraphNode };

const nodeTypes = { card: GraphCard };
/** The room above and below the nodes, part of which the controls take. */
const margins = 104;

// With its size and handles given, a node need not be rendered to be measured, so only those in sight are.
const middle = nodeSize.height / 2;
const geometry = {
  ...nodeSize,
  handles: [
    { type: "target" as const, position: Position.Left, x: 0, y: middle },
    { type: "source" as const, position: Position.Right, x: nodeSize.width, y: middle },
  ],
};

interface Props {
  label: string;
  nodes: GraphNode[];
  edges: GraphEdge[];
  selected?: string;
  onSelect?: (id: string) => void;
}

/** A directed graph, from left to right. It is as tall as it needs to be, up to --graph-height. */
export function Graph({ label, nodes, edges, selected, onSelect }: Props) {
  const frame = useRef<HTMLElement>(null);
  const ids = new Set(nodes.map((node) => node.id));
  // Only a change of shape is laid out again, and not one of a node's looks.
  const shape = JSON.stringify([[...ids], edges.filter(({ from, to }) => ids.has(from) && ids.has(to))]);
  const { positions, box, links } = useMemo(() => {
    const [ids, links] = JSON.parse(shape) as [string[], GraphEdge[]];
    return { ...place(ids, links), links };
  }, [shape]);
  const cards = useMemo(
    () =>
      nodes.map(
        (node): CardNode => ({
          id: node.id,
          type: "card",
          position: positions.get(node.id) ?? { x: 0, y: 0 },
          data: { node, chosen: node.id === selected },
          ...geometry,
        }),
      ),
    [nodes, positions, selected],
  );
  const lines = useMemo(
    () =>
      links.map(
        ({ from, to }, index): Edge => ({
          id: String(index),
          source: from,
          target: to,
          className: from === selected || to === selected ? "graph-near" : undefined,
        }),
      ),
    [links, selected],
  );
  return (
    <figure ref={frame} className="graph" aria-label={label} style={{ height: box.height + margins }}>
      <ChooseContext value={onSelect}>
        <ReactFlow
          key={shape}
          nodes={cards}
          edges={lines}
          nodeTypes={nodeTypes}
          minZoom={0.2}
          onlyRenderVisibleElements
          nodesDraggable={false}
          nodesConnectable={false}
          nodesFocusable={false}
          edgesFocusable={false}
          elementsSelectable={false}
          zoomOnScroll={false}
          zoomOnDoubleClick={false}
          preventScrolling={false}
        >
          <Camera frame={frame} box={box} nodes={nodes} selected={selected} onSelect={onSelect} />
        </ReactFlow>
      </ChooseContext>
    </figure>
  );
}
