import { Controls, Panel, useReactFlow } from "@xyflow/react";
import { type RefObject, useEffect, useEffectEvent } from "react";
import type { GraphNode } from "./GraphCard";
import { nodeSize } from "./layout";

/** A large graph is not shrunk until it cannot be read. It is dragged instead. */
export const fit = { padding: "20px", minZoom: 0.6, maxZoom: 1 } as const;

/** A graph of more nodes may not fit, and those out of sight cannot be tabbed to. */
const mostWithoutFinder = 8;

interface Props {
  frame: RefObject<HTMLElement | null>;
  nodes: GraphNode[];
  selected?: string;
  onSelect?: (id: string) => void;
}

/** Decides what part of the graph is in sight: all of it if that fits, and always the selected node. */
export function Camera({ frame, nodes, selected, onSelect }: Props) {
  const flow = useReactFlow();
  const reveal = useEffectEvent((id: string | undefined) => {
    const corner = flow.getNode(id ?? "")?.position;
    const bounds = frame.current?.getBoundingClientRect();
    if (!corner || !bounds) return;
    const centre = { x: corner.x + nodeSize.width / 2, y: corner.y + nodeSize.height / 2 };
    const { x, y } = flow.flowToScreenPosition(centre);
    const inSight = bounds.left < x && x < bounds.right && bounds.top < y && y < bounds.bottom;
    if (!inSight) void flow.setCenter(centre.x, centre.y, { zoom: flow.getZoom() });
  });
  const refit = useEffectEvent(() => flow.fitView(fit).then(() => reveal(selected)));
  useEffect(() => reveal(selected), [selected]);
  useEffect(() => {
    // React Flow learns of a new size from an observer of its own, which must come first.
    const observer = new ResizeObserver(() => requestAnimationFrame(() => refit()));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, [frame]);
  return (
    <>
      <Controls orientation="horizontal" showInteractive={false} fitViewOptions={fit} />
      {onSelect && nodes.length > mostWithoutFinder && (
        <Panel position="top-left">
          <select aria-label="Go to a node" value={selected ?? ""} onChange={(event) => onSelect(event.target.value)}>
            <option value="" disabled>
              Go to a node
            </option>
            {nodes.map(({ id, title }) => (
              <option key={id} value={id}>
                {title}
              </option>
            ))}
          </select>
        </Panel>
      )}
    </>
  );
}
