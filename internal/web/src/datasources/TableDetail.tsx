import type { Output } from "../api/client";
import { once, useApi } from "../api/hooks";
import { May } from "../session/session";
import { Badge } from "../ui/Badge";
import { Disclosure } from "../ui/Disclosure";
import { number } from "../ui/format";
import { Facts, Section } from "../ui/Page";
import { ResultTable } from "../ui/ResultTable";
import { Loaded } from "../ui/States";
import { type Column, Table } from "../ui/Table";
import { FactCard } from "./FactCard";
import { RecordFactButton } from "./RecordFact";

interface Place {
  datasource: string;
  schema: string;
  table: string;
}

const columns: Column<Output<"datasources_get_columns">["columns"][number]>[] = [
  {
    title: "Column",
    cell: ({ name, primary_key }) => (
      <>
        <code>{name}</code> {primary_key && <Badge tone="accent">Key</Badge>}
      </>
    ),
  },
  { title: "Type", cell: ({ type, nullable }) => (nullable ? type : `${type}, not null`) },
  { title: "Comment", minor: true, cell: ({ comment }) => <span className="muted">{comment}</span> },
];

function size(bytes: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(bytes) / 3), units.length - 1);
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${units[power]}`;
}

export function TableDetail(place: Place) {
  const described = useApi("datasources_get_columns", place, { staleTime: 60_000 });
  const stats = useApi("datasources_get_table_stats", place, once).data;
  return (
    <Section title={[place.schema, place.table].filter(Boolean).join(".")} actions={<RecordFactButton {...place} />}>
      <Facts
        of={{
          Rows: stats?.estimated_rows && `about ${number(stats.estimated_rows)}`,
          Size: stats?.bytes && size(stats.bytes),
          Indexes: Object.keys(stats?.indexes ?? {}).join(", "),
        }}
      />
      <Loaded query={described}>
        {(table) => (
          <>
            <Table label="Columns" rows={table.columns} columns={columns} keyOf={({ name }) => name} />
            {table.facts?.map((fact) => (
              <FactCard key={fact.id} fact={fact} />
            ))}
          </>
        )}
      </Loaded>
      <May to="datasources_preview_rows">
        <Disclosure key={`${place.schema} ${place.table}`} summary="Some of its rows">
          <SomeRows {...place} />
        </Disclosure>
      </May>
    </Section>
  );
}

function SomeRows(place: Place) {
  return (
    <Loaded query={useApi("datasources_preview_rows", place, { ...once, gcTime: 0 })}>
      {({ schema, rows }) => <ResultTable label="Some rows" schema={schema} rows={rows} />}
    </Loaded>
  );
}
