import type { CompletionSource } from "@codemirror/autocomplete";
import type { Text } from "@codemirror/state";
import { camel, fieldOf, type Shape } from "../documents/spec";

/** The keys above a line, the outermost first. They are read from the indentation, since half a key is no YAML. */
function keysAbove(text: Text, lineNumber: number, indent: number): string[] {
  const keys: string[] = [];
  for (let number = lineNumber - 1, depth = indent; number > 0 && depth > 0; number--) {
    const [, lead, key] = /^([ -]*)([^\s:#]+):/.exec(text.line(number).text) ?? [];
    if (lead !== undefined && key && lead.length < depth) {
      keys.unshift(key);
      depth = lead.length;
    }
  }
  return keys;
}

/** Completes the names of a definition's fields, at the start of a line. */
export function fieldCompletion(root: Shape): CompletionSource {
  return ({ state, pos, explicit }) => {
    const line = state.doc.lineAt(pos);
    const [, lead, word] = /^([ -]*)(\w*)$/.exec(state.sliceDoc(line.from, pos)) ?? [];
    if (lead === undefined || !(word || explicit)) return null;
    let shape: Shape | undefined = root;
    for (const key of keysAbove(state.doc, line.number, lead.length)) {
      shape = fieldOf(shape, key);
      shape = shape?.items ?? shape;
    }
    const options = Object.entries(shape?.properties ?? {}).map(([name, field]) => ({
      label: camel(name),
      apply: `${camel(name)}: `,
      detail: field.type,
      type: "property",
    }));
    return { from: line.from + lead.length, options, validFor: /^\w*$/ };
  };
}
