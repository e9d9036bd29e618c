import { ChevronLeft, ChevronRight } from "lucide-react";
import { useState } from "react";
import { IconButton } from "../ui/Button";
import { cellText, isNumeric } from "../ui/cell";
import { number } from "../ui/format";
import { type Column, Table } from "../ui/Table";
import { formatted } from "./numbers";
import { columnOf, type Tile, type TileData } from "./protocol";

type Settings = NonNullable<Tile["table"]>;

/** A tile's rows, a page at a time. */
export function RowsTable({ label, data, columns, page_size = 20 }: Settings & { label: string; data: TileData }) {
  // New rows start at their first page.
  const [paged, setPaged] = useState({ data, start: 0 });
  const start = paged.data === data ? paged.start : 0;
  const end = Math.min(start + page_size, data.rows.length);
  const turn = (to: number) => setPaged({ data, start: to });
  const rows = Array.from({ length: end - start }, (_, index) => start + index);
  return (
    <>
      <Table label={label} columns={columnsOf(data, columns)} rows={rows} keyOf={(row) => row} />
      {data.rows.length > page_size && (
        <footer className="row muted small">
          {number(start + 1)} to {number(end)} of {number(data.rows.length)}
          <IconButton
            icon={ChevronLeft}
            label="Previous page"
            disabled={start === 0}
            onClick={() => turn(start - page_size)}
          />
          <IconButton
            icon={ChevronRight}
            label="Next page"
            disabled={end === data.rows.length}
            onClick={() => turn(end)}
          />
        </footer>
      )}
    </>
  );
}

function columnsOf(data: TileData, chosen: Settings["columns"] = data.schema): Column<number>[] {
  return chosen.flatMap(({ name, label, format }) => {
    const found = columnOf(data, name);
    if (!found) return [];
    const { column, place } = found;
    const cell = (row: number) => {
      const value = data.rows[row]?.[place];
      return <span title={format && cellText(value, column)}>{formatted(value, column, format)}</span>;
    };
    return { title: label || column.name, align: isNumeric(column) ? "right" : undefined, cell };
  });
}
