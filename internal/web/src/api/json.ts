// JavaScript rounds a whole number of more than 15 digits. Here such a number is a bigint, so that a
// definition that is read and saved again keeps every digit.

declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

function exactly(_key: string, value: unknown, context?: { source?: string }): unknown {
  const source = context?.source ?? "";
  return typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;
}

export function parseJson(text: string): unknown {
  // A reviver is ten times slower, and few answers need one.
  return /[:,[\s]-?\d{16}/.test(text) ? JSON.parse(text, exactly) : JSON.parse(text);
}

export function toJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, (_key, item) => (typeof item === "bigint" ? JSON.rawJSON(String(item)) : item), indent);
}
