import { Controls, Panel, type Rect, useReactFlow, type Viewport } from "@xyflow/react";
import { type RefObject, useEffect, useEffectEvent, useLayoutEffect } from "react";
import type { GraphNode } from "./GraphCard";
import { nodeSize } from "./layout";

const padding = 20;
/** A large graph is not shrunk until it cannot be read. It is dragged instead. */
const leastZoom = 0.6;
const readableZoom = 0.85;

/** A graph of more nodes may not fit, and those out of sight cannot be tabbed to. */
const mostWithoutFinder = 8;

interface Props {
  frame: RefObject<HTMLElement | null>;
  /** What the nodes take up. */
  box: Rect;
  nodes: GraphNode[];
  selected?: string;
  onSelect?: (id: string) => void;
}

/** Decides what part of the graph is in sight: all of it if that fits, and always the selected node. */
export function Camera({ frame, box, nodes, selected, onSelect }: Props) {
  const flow = useReactFlow();
  const ready = flow.viewportInitialized;
  const look = useEffectEvent((afresh: boolean) => {
    const size = frame.current?.getBoundingClientRect();
    if (!size?.width) return;
    const viewport = afresh ? overview(box, size) : flow.getViewport();
    const corner = flow.getNode(selected ?? "")?.position;
    void flow.setViewport(corner ? showing(corner, viewport, size) : viewport);
  });
  useLayoutEffect(() => {
    if (!ready || !frame.current) return;
    look(true);
    const observer = new ResizeObserver(() => look(true));
    observer.observe(frame.current);
    return () => observer.disconnect();
  }, [ready, frame]);
  useEffect(() => {
    if (selected) look(false);
  }, [selected]);
  return (
    <>
      <Controls orientation="horizontal" showInteractive={false} fitViewOptions={{ maxZoom: 1 }} />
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

/** All of the graph in the middle, or its start if it is too wide. */
function overview(box: Rect, { width, height }: DOMRect): Viewport {
  const fitting = Math.min((width - 2 * padding) / box.width, (height - 2 * padding) / box.height);
  const zoom = fitting < leastZoom ? readableZoom : Math.min(fitting, 1);
  const left = Math.max((width - box.width * zoom) / 2, padding);
  return { x: left - box.x * zoom, y: (height - box.height * zoom) / 2 - box.y * zoom, zoom };
}

/** The same viewport if a node is in its sight, and otherwise one with that node in the middle. */
function showing(corner: { x: number; y: number }, viewport: Viewport, { width, height }: DOMRect): Viewport {
  const { zoom } = viewport;
  const [x, y] = [(corner.x + nodeSize.width / 2) * zoom, (corner.y + nodeSize.height / 2) * zoom];
  const centred = { x: width / 2 - x, y: height / 2 - y, zoom };
  return Math.abs(centred.x - viewport.x) < width / 2 && Math.abs(centred.y - viewport.y) < height / 2
    ? viewport
    : centred;
}
