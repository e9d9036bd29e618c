import type { Completion } from "@codemirror/autocomplete";
import type { Input, Item, Operation } from "../api/client";
import { once, queryClient, queryOf } from "../api/hooks";

export interface CatalogTable {
  schema?: string;
  name: string;
  columns: Completion[];
}

const pageSize = 200;
const mostTables = 5000;

/** Each read runs on an executor, so it is kept for a while. */
function read<Name extends Operation>(name: Name, input: Input<Name>) {
  return queryClient.fetchQuery({ ...queryOf(name, input), ...once, staleTime: 300_000 });
}

async function tablesOf(datasource: string) {
  const tables: Item<"datasources_get_tables">[] = [];
  for (let more = true; more && tables.length < mostTables; ) {
    const page = await read("datasources_get_tables", { datasource, offset: tables.length, limit: pageSize });
    tables.push(...page.items);
    more = page.has_more;
  }
  return tables;
}

/** A datasource's tables. Those that the statement names come with their columns. */
export async function catalogOf(datasource: string, statement: string): Promise<CatalogTable[]> {
  const words = new Set(statement.toLowerCase().match(/[\p{L}\d_$]+/gu));
  const tables = (await tablesOf(datasource)).map(async ({ schema, name }) => {
    if (!words.has(name.toLowerCase())) return { schema, name, columns: [] };
    const { columns } = await read("datasources_get_columns", { datasource, schema, table: name });
    return {
      schema,
      name,
      columns: columns.map(({ name, type, comment }) => ({
        label: name,
        detail: type,
        info: comment,
        type: "property",
      })),
    };
  });
  return Promise.all(tables);
}
