/** What the graph calls finance/revenue:orders or endpoint:sales, without what comes before the colon. */
export function shortName(node: string): string {
  return node.slice(node.lastIndexOf(":") + 1);
}

/** The pipeline that a node is a step of, if it is one. */
export function pipelineOf(node: string): string | undefined {
  return /^(.*\/.*):/.exec(node)?.[1];
}
