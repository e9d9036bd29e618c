import type { ReactNode } from "react";
import { Link } from "react-router";
import { Button } from "./Button";
import "./Table.css";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** Amounts and buttons go to the right. */
  align?: "right";
  /** A minor column is dropped at phone width. */
  minor?: boolean;
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  keyOf: (row: Row) => string | number;
  /** Where a row leads. Its first cell becomes the link, so that cell holds none of its own. */
  linkOf?: (row: Row) => string;
  empty?: ReactNode;
}

/** A list of things. For a query's rows there is ResultTable. */
export function Table<Row>({ label, columns, rows, keyOf, linkOf, empty }: Props<Row>) {
  if (rows.length === 0 && empty) return empty;
  return (
    <div className="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ title, align, minor }) => (
              <th key={title} scope="col" data-align={align} data-minor={minor}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ title, cell, align, minor }, index) => (
                <td key={title} data-align={align} data-minor={minor}>
                  {linkOf && index === 0 ? (
                    <Link className="table-link" to={linkOf(row)}>
                      {cell(row)}
                    </Link>
                  ) : (
                    cell(row)
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface Pages {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage: () => unknown;
}

/** Asks for the next page of what useList gave, if there is one. */
export function More({ of }: { of: Pages }) {
  if (!of.hasNextPage) return null;
  return (
    <Button className="table-more" busy={of.isFetchingNextPage} onClick={() => of.fetchNextPage()}>
      Show more
    </Button>
  );
}

/** A name, with a quieter line below it. */
export function Titled({ title, note }: { title: ReactNode; note?: ReactNode }) {
  return (
    <span className="titled">
      {title} <small>{note}</small>
    </span>
  );
}
