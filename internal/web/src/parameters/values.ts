import type { PipelineDefinition } from "../documents/families";
import { cellText } from "../ui/cell";

export type Parameters = NonNullable<PipelineDefinition["parameters"]>;
export type Parameter = Parameters[string];

/** What is typed into each parameter's field. A list has one item on each line. */
export type Texts = Record<string, string>;

export function textOf(value: unknown): string {
  if (value === null || value === undefined) return "";
  return Array.isArray(value) ? value.map(textOf).join("\n") : cellText(value);
}

export function textsOf(values: Record<string, unknown> = {}): Texts {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, textOf(value)]));
}

/** A parameter may be called "constructor", which every object has. */
export function typed(texts: Texts, name: string): string {
  return (Object.hasOwn(texts, name) && texts[name]) || "";
}

/** The parameters that a request may give: those that are not filled from the caller. */
export function askable(parameters: Parameters = {}): [string, Parameter][] {
  return Object.entries(parameters).filter(([, parameter]) => !parameter.from_caller);
}

/** The values to send. Each stays a string, which is exact for every type. An empty one takes its default. */
export function valuesOf(parameters: Parameters | undefined, texts: Texts): Record<string, string | string[]> {
  const given = askable(parameters).filter(([name]) => typed(texts, name) !== "");
  return Object.fromEntries(
    given.map(([name, { list }]) => [name, list ? typed(texts, name).split("\n").filter(Boolean) : typed(texts, name)]),
  );
}

export function isComplete(parameters: Parameters | undefined, texts: Texts): boolean {
  return askable(parameters).every(([name, { required }]) => !required || typed(texts, name) !== "");
}
