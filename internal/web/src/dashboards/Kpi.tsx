import type { CSSProperties } from "react";
import { cellText } from "../ui/cell";
import { formatted } from "./numbers";
import { columnOf, type Tile, type TileData } from "./protocol";

const change = new Intl.NumberFormat("en", { style: "percent", signDisplay: "exceptZero", minimumFractionDigits: 1 });

export function Kpi({ value, comparison, format = {}, data }: NonNullable<Tile["kpi"]> & { data: TileData }) {
  const read = (name?: string) => {
    const found = columnOf(data, name);
    const cell = found && data.rows[0]?.[found.place];
    return found && { cell, text: formatted(cell, found.column, format), exact: cellText(cell, found.column) };
  };
  const now = read(value);
  const before = read(comparison);
  const growth = (Number(now?.exact) - Number(before?.exact)) / Math.abs(Number(before?.exact));
  return (
    <div className="kpi">
      <strong title={now?.exact} style={{ "--length": now?.text.length } as CSSProperties}>
        {now?.text}
      </strong>
      {before && before.cell !== null && (
        <span className="muted small truncate" title={before.exact}>
          {Number.isFinite(growth) && <b>{change.format(growth)}</b>} from {before.text}
        </span>
      )}
    </div>
  );
}
