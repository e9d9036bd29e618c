export const kinds = {
  mcp: { label: "Agent", purpose: "An agent authors and runs over MCP. It can ask for a release, and never make one." },
  api: { label: "Program", purpose: "A program calls the REST API. It cannot release." },
  endpoint: { label: "Endpoint caller", purpose: "An application calls the endpoints below some paths, and no more." },
  dashboard: { label: "Dashboard embed", purpose: "Another site shows some released dashboards, and no more." },
  server: { label: "Promotion", purpose: "A lower deployment promotes its releases into this workspace." },
};

export type Kind = keyof typeof kinds;

export function isKind(text: string): text is Kind {
  return Object.hasOwn(kinds, text);
}

/** The other kinds reach a fixed set of routes, whatever their role. */
export function hasRole(kind: string): boolean {
  return kind === "mcp" || kind === "api";
}
