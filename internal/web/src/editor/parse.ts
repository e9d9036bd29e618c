import { type Document, isMap, isNode, isScalar, isSeq, type Node, parseDocument, visit } from "yaml";
import type { Problem } from "../api/error";
import type { Definition, Family } from "../documents/families";
import { camel, renameFields, shapeOf, snake } from "../documents/spec";

/** A problem, and the stretch of the text that it is about. */
export interface Mark {
  from: number;
  to: number;
  message: string;
}

export interface Parsed {
  yaml: Document;
  /** It is missing if the text is not YAML. It has the shape that its type says only once the server has found no problem. */
  definition?: Definition;
  marks: Mark[];
}

const plainNumber = /^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/;

/**
 * Has each number go to the server as it was typed, to be kept or refused there. It marks those that JSON cannot
 * spell, as a manifest refuses them: 01067 would lose its zero, and .inf would be null.
 */
function keepDigits(yaml: Document): Mark[] {
  const marks: Mark[] = [];
  visit(yaml, {
    Scalar(role, scalar) {
      const { value, source = "", range } = scalar;
      if (typeof value !== "number" || String(value) === source) return;
      const [from = 0, to = 0] = range ?? [];
      if (role === "key") scalar.value = source;
      else if (plainNumber.test(source)) scalar.value = JSON.rawJSON(source);
      else marks.push({ from, to, message: `${source} must be a plain number, such as 0.5, or else in quotes` });
    },
  });
  return marks;
}

export function parse(family: Family, text: string): Parsed {
  const yaml = parseDocument(text, { prettyErrors: false, merge: true });
  const marks = [...yaml.errors, ...yaml.warnings].map(({ pos: [from, to], message }) => ({ from, to, message }));
  marks.push(...keepDigits(yaml));
  if (marks.length > 0) return { yaml, marks };
  try {
    return { yaml, marks, definition: renameFields(yaml.toJS() ?? {}, shapeOf(family), snake) as Definition };
  } catch (error) {
    // An alias without its anchor is found only now.
    return { yaml, marks: [{ from: 0, to: 0, message: (error as Error).message }] };
  }
}

/** Marks the deepest part of a problem's path, such as definition.nodes[2].depends_on, that the text has. */
export function markOf(yaml: Document, { code, path, message }: Problem): Mark {
  let node: unknown = yaml.contents;
  let marked: Node | undefined;
  for (const step of path
    .split(/[.[\]]+/)
    .filter(Boolean)
    .slice(1)) {
    const pair = isMap(node) ? node.items.find(({ key }) => [step, camel(step)].includes(String(key))) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const label = code.endsWith("field_unknown") ? pair?.key : labelOf(node, pair?.key);
    if (!isNode(label)) break;
    marked = label;
  }
  const [from = 0, to = 0] = marked?.range ?? [];
  return { from, to, message };
}

/** A short value is marked itself. A long one would drown in its mark, so its key is, or its first key. */
function labelOf(value: unknown, key: unknown): unknown {
  if (isScalar(value) && value.source && !value.source.includes("\n")) return value;
  return key ?? (isMap(value) ? value.items[0]?.key : value);
}
