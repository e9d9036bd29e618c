import type { Output } from "../api/client";
import { Badge } from "../ui/Badge";
import { cellText } from "../ui/cell";
import { count, number } from "../ui/format";
import { Notice } from "../ui/States";
import "../ui/Table.css";
import "./DifferenceTable.css";

type Difference = Output<"executions_compare">;
/** "-" or "+", and then the values. */
type Row = (string | null)[];

export function DifferenceTable({ difference }: { difference: Difference }) {
  const { same, removed, added, lost_columns: lost, gained_columns: gained, sample } = difference;
  const rows = sample.rows as Row[];
  if (removed + added + lost.length + gained.length === 0) {
    return <Notice tone="good">Both give the same {count(same, "row")}.</Notice>;
  }
  return (
    <>
      <p className="row">
        {removed > 0 && <Badge tone="bad">− {count(removed, "row")} only in the release</Badge>}
        {added > 0 && <Badge tone="good">+ {count(added, "row")} only in the draft</Badge>}
        <Badge>{number(same)} the same</Badge>
        {lost.map(({ name, type }) => (
          <Badge key={name} tone="bad">
            − column {name} ({type.toLowerCase()})
          </Badge>
        ))}
        {gained.map(({ name, type }) => (
          <Badge key={name} tone="good">
            + column {name} ({type.toLowerCase()})
          </Badge>
        ))}
      </p>
      {rows.length > 0 && <Rows names={sample.schema.map(({ name }) => name)} rows={rows} />}
      {rows.length < removed + added && (
        <p className="muted small">These are the first {number(rows.length)} of them.</p>
      )}
    </>
  );
}

/** The other half of a row that has changed: its neighbour of the other sign, with the same first value. */
function counterpart(rows: Row[], index: number): Row | undefined {
  const [sign, key] = rows[index] ?? [];
  const other = rows[index + (sign === "-" ? 1 : -1)];
  return other && other[0] !== sign && other[1] === key ? other : undefined;
}

function Rows({ names, rows }: { names: string[]; rows: Row[] }) {
  const numeric = names.map((_, column) => rows.every((row) => /^-?[\d.]+$/.test(row[column] ?? "0")));
  const align = (column: number) => (numeric[column] ? "right" : undefined);
  return (
    <div className="table difference">
      <table aria-label="The rows that differ">
        <thead>
          <tr>
            {names.map((name, column) => (
              <th key={name} scope="col" data-align={align(column)}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => {
            const other = counterpart(rows, index);
            return (
              <tr key={index} data-tone={row[0] === "-" ? "bad" : "good"}>
                {row.map((value, column) => (
                  <td key={names[column]} data-align={align(column)} data-null={value === null}>
                    {other && column > 0 && other[column] !== value ? <mark>{cellText(value)}</mark> : cellText(value)}
                  </td>
                ))}
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
