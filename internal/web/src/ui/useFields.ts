import { useState } from "react";
import { problemAt } from "../api/error";

/**
 * The texts of a form, each under the path that the API gives it. `field(name)` binds a field to its
 * text, and to what the last attempt found wrong with it.
 */
export function useFields<Name extends string>(initial: Record<Name, string>, error: unknown) {
  const [texts, setTexts] = useState(initial);
  const field = (name: Name) => ({
    value: texts[name],
    onChange: (text: string) => setTexts((others) => ({ ...others, [name]: text })),
    problem: problemAt(error, name),
  });
  return { texts, field };
}

export type Bind<Name extends string> = ReturnType<typeof useFields<Name>>["field"];

/** The words of a field that takes several, with commas or spaces between. */
export function words(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

/** A number field's value, which is left out when it is empty. */
export function amount(text: string): number | undefined {
  return text === "" ? undefined : Number(text);
}
