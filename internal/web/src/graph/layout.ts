import { Graph, layout } from "@dagrejs/dagre";

export const nodeSize = { width: 196, height: 58 };

export interface GraphEdge {
  from: string;
  to: string;
}

/** Beyond this many nodes, the best ranks would take seconds to find. */
const largeGraph = 150;

/** Places the nodes from left to right, and gives the top left corner of each and the height of all. */
export function place(ids: string[], edges: GraphEdge[]) {
  const graph = new Graph();
  graph.setGraph({
    rankdir: "LR",
    nodesep: 20,
    ranksep: 52,
    ranker: ids.length > largeGraph ? "tight-tree" : "network-simplex",
  });
  // The library keeps nodes in an object, where an id such as "constructor" would be taken for its own.
  const key = (id: string) => `node ${id}`;
  // It puts the last on top.
  for (const id of ids.toReversed()) graph.setNode(key(id), { ...nodeSize });
  for (const { from, to } of edges.toReversed()) graph.setEdge(key(from), key(to), {});
  layout(graph);
  const positions = new Map(
    ids.map((id) => {
      const { x = 0, y = 0 } = graph.node(key(id));
      return [id, { x: x - nodeSize.width / 2, y: y - nodeSize.height / 2 }];
    }),
  );
  return { positions, height: graph.graph().height ?? 0 };
}
