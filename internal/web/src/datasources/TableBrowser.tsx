import { Table2 } from "lucide-react";
import { useSearchParams } from "react-router";
import { useList } from "../api/hooks";
import { TextFilter } from "../ui/Filters";
import { PickList, Split } from "../ui/Split";
import { Empty, Loaded } from "../ui/States";
import { More } from "../ui/Table";
import type { Datasource } from "./datasource";
import { TableDetail } from "./TableDetail";

/** A datasource's tables by schema, and beside them the one that is chosen. */
export function TableBrowser({ of: { name: datasource, dialect } }: { of: Datasource }) {
  const [params] = useSearchParams();
  const [q = "", schema = "", table = ""] = ["q", "schema", "table"].map((name) => params.get(name) ?? "");
  const tables = useList("datasources_get_tables", { datasource, q, limit: 200 }, { staleTime: 60_000 });
  return (
    <Loaded query={tables} label="Asking the datasource">
      {(found) => {
        const chosen = table ? { schema, name: table } : found[0];
        const entries = found.map((each) => ({
          group: each.schema,
          label: each.name,
          to: `?${new URLSearchParams({ ...(q && { q }), schema: each.schema, table: each.name })}`,
          current: each.schema === chosen?.schema && each.name === chosen.name,
        }));
        const side = (
          <>
            <TextFilter label="Find a table" param="q" placeholder="Part of its name" />
            <PickList label="Tables" entries={entries} />
            <More of={tables} />
          </>
        );
        return (
          <Split side={side}>
            {chosen ? (
              <TableDetail datasource={datasource} schema={chosen.schema} table={chosen.name} />
            ) : (
              <Empty icon={Table2} title={q ? "No table matches" : "It shows no tables"}>
                {!q && dialect === "lake" && "A LakeTable makes some of a lake's files a table."}
              </Empty>
            )}
          </Split>
        );
      }}
    </Loaded>
  );
}
