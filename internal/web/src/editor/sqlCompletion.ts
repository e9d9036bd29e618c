import { CompletionContext, type CompletionResult, type CompletionSource, ifNotIn } from "@codemirror/autocomplete";
import { keywordCompletionSource, PostgreSQL, type SQLNamespace, schemaCompletionSource } from "@codemirror/lang-sql";
import { EditorState } from "@codemirror/state";
import { type Document, isMap, isScalar, parseDocument, visit } from "yaml";
import { type CatalogTable, catalogOf } from "./catalog";

/** The SQL around the cursor: where it is in the definition, and the `source` that stands beside it. */
interface Statement {
  yaml: Document;
  from: number;
  to: number;
  source?: string;
}

function statementAt(text: string, position: number): Statement | undefined {
  const yaml = parseDocument(text);
  const key = (yaml.get("type") ?? "sql") === "sql" && yaml.has("body") ? "body" : "sql";
  let found: Statement | undefined;
  visit(yaml, {
    Map(_, holder) {
      const sql = holder.get(key, true);
      if (!isScalar(sql) || !sql.range) return;
      const [start, , to] = sql.range;
      // Its quote, or the | of a block, is no part of the SQL.
      const from = sql.type === "PLAIN" ? start : start + 1;
      if (from <= position && position <= to) found = { yaml, from, to, source: holder.get("source")?.toString() };
    },
  });
  return found;
}

type Completer = (context: CompletionContext, statement: Statement) => ReturnType<CompletionSource>;

/** Has a source complete in the statement alone, as if that were all of the text. */
function inStatement(complete: Completer, ofBinds = false): CompletionSource {
  return async (context) => {
    const isBind = context.matchBefore(/[^:\w]:\w*/) !== null;
    if (isBind !== ofBinds || !(context.explicit || context.matchBefore(/[\w.":]/))) return null;
    const statement = statementAt(context.state.doc.toString(), context.pos);
    if (!statement) return null;
    const { from, to } = statement;
    const state = EditorState.create({ doc: context.state.sliceDoc(from, to), extensions: PostgreSQL.language });
    const source = ifNotIn(["String", "LineComment", "BlockComment"], (inner) => complete(inner, statement));
    const found = await source(new CompletionContext(state, context.pos - from, context.explicit));
    return found && { ...found, from: found.from + from, to: found.to && found.to + from };
  };
}

function scratchTables(yaml: Document): CatalogTable[] {
  const tables: CatalogTable[] = [];
  visit(yaml, {
    Map(_, output) {
      if (output.get("target") === "tempdb") tables.push({ name: String(output.get("table")), columns: [] });
    },
  });
  return tables;
}

function namespaceOf(tables: CatalogTable[]): SQLNamespace {
  const entries = tables.flatMap(({ schema, name, columns }) =>
    (schema ? [name, `${schema}.${name}`] : [name]).map((key) => [key, columns] as const),
  );
  // Of two tables with one name, the one with columns is what the bare name means.
  return Object.fromEntries(entries.sort((a, b) => a[1].length - b[1].length));
}

/** Completes tables, and the columns of those that the statement names. */
async function names(context: CompletionContext, yaml: Document, source: string): Promise<CompletionResult | null> {
  if (!source) return null;
  // A datasource that cannot be read is no reason to interrupt the typing.
  const tables =
    source === "tempdb" ? scratchTables(yaml) : await catalogOf(source, context.state.doc.toString()).catch(() => []);
  const found = await schemaCompletionSource({ dialect: PostgreSQL, schema: namespaceOf(tables) })(context);
  if (!found || context.matchBefore(/\.\w*/)) return found;
  const columns = tables.flatMap((table) => table.columns).map((column) => ({ ...column, boost: 1 }));
  return { ...found, options: [...columns, ...found.options] };
}

function binds(context: CompletionContext, { yaml }: Statement): CompletionResult {
  const parameters = yaml.get("parameters");
  const declared = isMap(parameters) ? parameters.items.map(({ key }) => ({ label: String(key) })) : [];
  return { from: context.matchBefore(/\w*/)?.from ?? context.pos, options: declared, validFor: /^\w*$/ };
}

/** Completion in the SQL of a definition. A statement that names no source, as a template's, uses the datasource given. */
export function sqlCompletion(datasource: () => string): CompletionSource[] {
  return [
    inStatement(binds, true),
    inStatement((context, { yaml, source }) => names(context, yaml, source ?? datasource())),
    inStatement(keywordCompletionSource(PostgreSQL, true)),
  ];
}
