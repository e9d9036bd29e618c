import { families, pathOf, pipelines } from "../documents/families";

/** The page, in a workspace, of what the graph calls finance/revenue@v1:orders, endpoint:sales or pg-prod.orders. */
export function pageOfNode(node: string, kind: string): string {
  const [first = "", second = ""] = node.split(":");
  if (kind === "endpoint" || kind === "schedule") return `/${kind}s/${second}`;
  if (!node.includes("/")) return `/datasources/${node.split(".")[0]}`;
  const family = families.find(({ prefix }) => prefix === kind) ?? pipelines;
  const [id, version] = (family === pipelines ? first : second).split("@v");
  const query = new URLSearchParams({
    ...(version && { version }),
    ...(family === pipelines && second && { node: second }),
  });
  return pathOf({ kind: family.kind, id }) + (query.size ? `?${query}` : "");
}
