import { Badge } from "./Badge";

const surfaces: Record<string, string> = { mcp: "agent", ui: "web", rest: "API", cli: "dp", git: "Git" };

/** Who did something, and by which way. A key goes by its name. */
export function Actor({ user, surface }: { user: string | undefined; surface?: string }) {
  const key = /^datapipelines:key:([^:]+):/.exec(user ?? "")?.[1];
  return (
    <span title={user}>
      {key ?? user}{" "}
      {surface && <Badge tone={surface === "mcp" ? "accent" : "neutral"}>{surfaces[surface] ?? surface}</Badge>}
    </span>
  );
}
