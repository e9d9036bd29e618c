import { Graph, layout } from "@dagrejs/dagre";

export const nodeSize = { width: 196, height: 58 };
const gap = { across: 52, down: 20 };

export interface GraphEdge {
  from: string;
  to: string;
}

/** The top left corner of each node. */
type Positions = Map<string, { x: number; y: number }>;

/** Beyond these, dagre may take seconds, or minutes if edges are long. */
const mostForDagre = { nodes: 100, edges: 250 };

/** Places the nodes from left to right. The box around them all comes with them. */
export function place(ids: string[], edges: GraphEdge[]) {
  const isSmall = ids.length <= mostForDagre.nodes && edges.length <= mostForDagre.edges;
  const positions = isSmall ? withFewestCrossings(ids, edges) : inLayers(ids, edges);
  const corners = positions.size > 0 ? [...positions.values()] : [{ x: 0, y: 0 }];
  const [lefts, tops] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
  const [x, y] = [Math.min(...lefts), Math.min(...tops)];
  const box = { x, y, width: Math.max(...lefts) - x + nodeSize.width, height: Math.max(...tops) - y + nodeSize.height };
  return { positions, box };
}

function withFewestCrossings(ids: string[], edges: GraphEdge[]): Positions {
  const graph = new Graph();
  graph.setGraph({ rankdir: "LR", nodesep: gap.down, ranksep: gap.across });
  // Dagre keeps nodes in an object, where an id such as "constructor" would be taken for its own.
  const key = (id: string) => `node ${id}`;
  // It puts the last on top.
  for (const id of ids.toReversed()) graph.setNode(key(id), { ...nodeSize });
  for (const { from, to } of edges.toReversed()) graph.setEdge(key(from), key(to), {});
  layout(graph);
  return new Map(
    ids.map((id) => {
      const { x = 0, y = 0 } = graph.node(key(id));
      return [id, { x: x - nodeSize.width / 2, y: y - nodeSize.height / 2 }];
    }),
  );
}

/** Puts each node in the layer after its last parent's, and near the mean height of its parents. */
function inLayers(ids: string[], edges: GraphEdge[]): Positions {
  const incoming = Map.groupBy(edges, ({ to }) => to);
  const outgoing = Map.groupBy(edges, ({ from }) => from);
  const positions: Positions = new Map();
  const parentsOf = (id: string) => incoming.get(id)?.map(({ from }) => positions.get(from)) ?? [];
  const isFree = (id: string) => !positions.has(id) && parentsOf(id).every(Boolean);
  const pullOn = (id: string) =>
    parentsOf(id).reduce((mean, parent, _, all) => mean + (parent?.y ?? 0) / all.length, 0);

  for (let x = 0, candidates = ids; positions.size < ids.length; x += nodeSize.width + 2 * gap.across) {
    const free = candidates.filter(isFree).map((id) => ({ id, pull: pullOn(id) }));
    // In a cycle no node is free, so one is made to be.
    const layer =
      free.length > 0
        ? free.sort((a, b) => a.pull - b.pull).map(({ id }) => id)
        : ids.filter((id) => !positions.has(id)).slice(0, 1);
    for (const [row, id] of layer.entries()) {
      positions.set(id, { x, y: (row - layer.length / 2) * (nodeSize.height + gap.down) });
    }
    candidates = [...new Set(layer.flatMap((id) => outgoing.get(id)?.map(({ to }) => to) ?? []))];
  }
  return positions;
}
