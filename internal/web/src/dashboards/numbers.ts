import { cellText, isNumeric, type ResultColumn } from "../ui/cell";
import type { NumberFormat } from "./protocol";

/** The most that Intl.NumberFormat shows. */
const mostDecimals = 100;

/** A value as a tile shows it. A number is formatted from its text, so it never passes through a double. */
export function formatted(value: unknown, column: ResultColumn, format?: NumberFormat): string {
  if (value === null) return "–";
  const text = cellText(value, column);
  if (!format || !isNumeric(column) || !Number.isFinite(Number(text))) return text;
  const { decimals, percent, prefix = "", suffix = "" } = format;
  const written = (/\.(\d+)$/.exec(text)?.[1]?.length ?? 0) - (percent ? 2 : 0);
  const digits = new Intl.NumberFormat("en", {
    style: percent ? "percent" : "decimal",
    signDisplay: "negative",
    minimumFractionDigits: decimals ?? Math.min(Math.max(written, 0), mostDecimals),
    maximumFractionDigits: decimals ?? mostDecimals,
  }).format(text as `${number}`);
  return digits.replace(/^-?/, (sign) => sign + prefix) + suffix;
}
