import { type CompletionContext, type CompletionSource, ifNotIn } from "@codemirror/autocomplete";
import { keywordCompletionSource, PostgreSQL, type SQLNamespace, schemaCompletionSource } from "@codemirror/lang-sql";
import { syntaxTree } from "@codemirror/language";
import type { SyntaxNode } from "@lezer/common";
import { isMap, isScalar, parseDocument, visit } from "yaml";
import { languages } from "../code/languages";
import { type CatalogTable, catalogOf } from "./catalog";

/** The statement around the cursor, and the `source` that stands beside it. */
function statementAt({ state, pos }: CompletionContext) {
  const read = (node: SyntaxNode | null | undefined) => (node ? state.sliceDoc(node.from, node.to) : "");
  let pair: SyntaxNode | null = syntaxTree(state).resolveInner(pos, -1);
  while (pair && pair.name !== "Pair") pair = pair.parent;
  const source = pair?.parent?.getChildren("Pair").find((sibling) => read(sibling.firstChild) === "source");
  return { text: read(pair?.lastChild), source: read(source?.lastChild).replace(/["']/g, "") };
}

function scratchTables(text: string): CatalogTable[] {
  const tables: CatalogTable[] = [];
  visit(parseDocument(text), {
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
function names(datasource: () => string): CompletionSource {
  return async (context) => {
    if (!context.explicit && !context.matchBefore(/[\w."]/)) return null;
    const statement = statementAt(context);
    const source = statement.source || datasource();
    if (!source) return null;
    // A datasource that cannot be read is no reason to interrupt the typing.
    const tables =
      source === "tempdb"
        ? scratchTables(context.state.doc.toString())
        : await catalogOf(source, statement.text).catch(() => []);
    const found = await schemaCompletionSource({ dialect: PostgreSQL, schema: namespaceOf(tables) })(context);
    if (!found || context.matchBefore(/\.\w*/)) return found;
    const columns = tables.flatMap((table) => table.columns).map((column) => ({ ...column, boost: 1 }));
    return { ...found, options: [...columns, ...found.options] };
  };
}

const binds: CompletionSource = (context) => {
  const parameters = parseDocument(context.state.doc.toString()).get("parameters");
  const declared = isMap(parameters) ? parameters.items.map(({ key }) => key).filter(isScalar) : [];
  const from = context.matchBefore(/\w*/)?.from ?? context.pos;
  return {
    from,
    options: declared.map(({ value }) => ({ label: String(value), type: "variable" })),
    validFor: /^\w*$/,
  };
};

/** Completion in the SQL of a definition. A statement that names no source, as a template's, uses the datasource given. */
export function sqlCompletion(datasource: () => string): CompletionSource[] {
  const only = (forBind: boolean, source: CompletionSource) =>
    ifNotIn(["String", "LineComment", "BlockComment"], (context) => {
      const isBind = context.matchBefore(/[^:\w]:\w*/) !== null;
      return languages.sql.isActiveAt(context.state, context.pos, -1) && isBind === forBind ? source(context) : null;
    });
  return [only(true, binds), only(false, names(datasource)), only(false, keywordCompletionSource(PostgreSQL, true))];
}
