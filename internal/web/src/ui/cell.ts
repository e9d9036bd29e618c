import type { Output } from "../api/client";
import { toJson } from "../api/json";

export type ResultColumn = Output<"executions_get_result">["schema"][number];

export function isNumeric({ type }: ResultColumn): boolean {
  return ["INTEGER", "BIGINTEGER", "DECIMAL", "BIGDECIMAL"].includes(type);
}

/** A value with every digit that it has. JSON drops the zeros that end a decimal, and its scale brings them back. */
export function cellText(value: unknown, column?: ResultColumn): string {
  const scale = column?.scale ?? 0;
  if (typeof value === "number" && scale > 0) return value.toFixed(scale);
  return typeof value === "object" ? toJson(value) : String(value);
}
