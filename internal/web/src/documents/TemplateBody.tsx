import { Code } from "../code/Code";
import type { TemplateDefinition } from "./families";

export function TemplateBody({ template: { type = "sql", body = "" } }: { template: TemplateDefinition }) {
  return <Code label="Body" language={type === "sql" ? "sql" : "javascript"} text={body} />;
}
