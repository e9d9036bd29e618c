import type { ComponentProps } from "react";
import { Loaded, type Query } from "./States";
import { More, Table } from "./Table";

type Props<Row> = Omit<ComponentProps<typeof Table<Row>>, "rows"> & {
  /** What useList gave. */
  list: Query<Row[]> & ComponentProps<typeof More>["of"];
};

/** A table of a list that is read a page at a time. */
export function ListTable<Row>({ list, ...table }: Props<Row>) {
  return (
    <>
      <Loaded query={list}>{(rows) => <Table {...table} rows={rows} />}</Loaded>
      <More of={list} />
    </>
  );
}
