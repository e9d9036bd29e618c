import type { Item } from "../api/client";
import { sentence } from "../ui/format";

export type AuditEvent = Item<"audit_list">;

/** An event's name as words: pipeline.version.released is "Pipeline version released". */
export function headline({ name, details }: AuditEvent): string {
  if (details?.tool) return `${name === "mcp.tool.write" ? "Wrote with" : "Called"} ${details.tool}`;
  const words = name.replace(/^(auth\.api_|semantics\.)/, "").replaceAll(".", " ");
  return sentence(words);
}

export function subjectOf({ subject: { id = "", version } }: Pick<AuditEvent, "subject">): string {
  return version ? `${id} v${version}` : id;
}
