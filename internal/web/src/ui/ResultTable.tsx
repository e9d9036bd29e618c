import { useVirtualizer } from "@tanstack/react-virtual";
import { type CSSProperties, memo, useEffect, useMemo, useRef } from "react";
import { cellText, isNumeric, type ResultColumn } from "./cell";
import { number } from "./format";
import "./ResultTable.css";

const rowHeight = 30;
/** A cell shows this much of a value, and its tooltip ten times more. A download has it all. */
const longestText = 200;
const sampledRows = 100;

interface Props {
  label: string;
  schema: ResultColumn[];
  /** Each is an array in the order of the schema. One that is missing is still on its way. */
  rows: readonly unknown[];
  /** How many rows come before these. */
  offset?: number;
  /** Is told which rows are in sight, so that they can be fetched. */
  onRange?: (first: number, last: number) => void;
}

/** Rows of a query. Only those in sight are in the document. */
export function ResultTable({ label, schema, rows, offset = 0, onRange }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 8,
  });
  const visible = virtualizer.getVirtualItems();
  const first = visible[0]?.index ?? 0;
  const last = visible.at(-1)?.index ?? 0;
  useEffect(() => onRange?.(first, last), [onRange, first, last]);
  const columns = useMemo(() => columnWidths(schema, rows, offset), [schema, rows, offset]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls what has the focus.
    <div className="result" ref={scroller} tabIndex={0}>
      <table
        aria-label={label}
        aria-rowcount={offset + rows.length + 1}
        style={{ "--columns": columns } as CSSProperties}
      >
        <thead>
          <tr>
            <th aria-label="Row" />
            {schema.map((column) => (
              <th key={column.name} scope="col" data-numeric={isNumeric(column)} title={column.name}>
                {column.name}
                <small>{column.type.toLowerCase()}</small>
              </th>
            ))}
          </tr>
        </thead>
        <tbody style={{ height: virtualizer.getTotalSize() }}>
          {visible.map(({ index, start }) => (
            <Row
              key={index}
              top={start}
              position={offset + index + 1}
              schema={schema}
              values={rows[index] as unknown[] | undefined}
            />
          ))}
        </tbody>
      </table>
      {rows.length === 0 && <p className="result-none">No rows</p>}
    </div>
  );
}

interface RowProps {
  top: number;
  position: number;
  schema: ResultColumn[];
  values?: unknown[];
}

const Row = memo(({ top, position, schema, values }: RowProps) => (
  <tr aria-rowindex={position + 1} style={{ top, height: rowHeight }}>
    <th scope="row">{number(position)}</th>
    {schema.map((column, index) => (
      <Cell key={column.name} column={column} value={values?.[index]} />
    ))}
  </tr>
));

function Cell({ column, value }: { column: ResultColumn; value: unknown }) {
  const text = value === undefined ? "" : cellText(value, column);
  return (
    <td data-numeric={isNumeric(column)} data-null={value === null} title={text.slice(0, 10 * longestText)}>
      {text.length > longestText ? `${text.slice(0, longestText)}…` : text}
    </td>
  );
}

/** Sizes each column by its first rows, so that none changes its width as the rows scroll by. */
function columnWidths(schema: ResultColumn[], rows: readonly unknown[], offset: number): string {
  const sample = rows.slice(0, sampledRows).filter(Array.isArray);
  const widths = schema.map((column, index) => {
    const lengths = sample.map((row) => cellText(row[index], column).length);
    // Later values tend to be longer, and a number must not be cut.
    const content = isNumeric(column) ? Math.max(8, ...lengths) + 4 : Math.min(Math.max(0, ...lengths) + 4, 48);
    return `minmax(${Math.max(content, column.name.length, column.type.length) + 4}ch, 1fr)`;
  });
  return `${number(offset + rows.length).length + 4}ch ${widths.join(" ")}`;
}
