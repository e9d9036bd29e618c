import { javascriptLanguage } from "@codemirror/lang-javascript";
import { PostgreSQL } from "@codemirror/lang-sql";
import { yamlLanguage } from "@codemirror/lang-yaml";
import { type Input, parseMixed, type SyntaxNodeRef } from "@lezer/common";

/** Every dialect is coloured as PostgreSQL, which has most of the others' words. */
const sql = PostgreSQL.language;

/** The parser for a YAML value, if its key is one that holds SQL or a script. */
function embedded(node: SyntaxNodeRef, input: Input) {
  if (node.name !== "BlockLiteralContent" && node.name !== "Literal") return null;
  const pair = node.name === "Literal" ? node.node.parent : node.node.parent?.parent;
  const key = pair?.name === "Pair" ? pair.getChild("Key") : null;
  const name = key && input.read(key.from, key.to);
  if (name !== "sql" && name !== "body") return null;
  const isScript = name === "body" && /^type: (javascript|jsonata)/m.test(input.read(0, input.length));
  return { parser: isScript ? javascriptLanguage.parser : sql.parser };
}

export const languages = {
  sql,
  javascript: javascriptLanguage,
  yaml: yamlLanguage.configure({ wrap: parseMixed(embedded) }),
  text: [],
};

export type LanguageName = keyof typeof languages;
