import { useMemo } from "react";
import { useLocation, useNavigate } from "react-router";
import type { Evaluation } from "./protocol";

export type Choice = string | string[];

/** What the viewer has chosen, by the filters' names. A filter that is left out has its default. */
export type Choices = ReadonlyMap<string, Choice>;

// ?is.region=emea&in.countries=France&in.countries=Kenya. The prefix tells a list of one from a value.
const choiceParam = /^(is|in)\.(.+)$/;

function read(search: string): Choices {
  const params = new URLSearchParams(search);
  const choices = new Map<string, Choice>();
  for (const [param, value] of params) {
    const [, prefix, name] = choiceParam.exec(param) ?? [];
    if (name) choices.set(name, prefix === "in" ? params.getAll(param) : value);
  }
  return choices;
}

function write(search: string, choices: Choices): string {
  const others = [...new URLSearchParams(search)].filter(([param]) => !choiceParam.test(param));
  const chosen = [...choices].flatMap(([name, choice]) =>
    Array.isArray(choice) ? choice.map((item) => [`in.${name}`, item]) : [[`is.${name}`, choice]],
  );
  return String(new URLSearchParams([...others, ...chosen]));
}

/** The choices, which live in the address so that a link or a reload keeps them. */
export function useChoices(): [Choices, (choices: Choices) => void] {
  const { search, hash } = useLocation();
  const navigate = useNavigate();
  const choose = (choices: Choices) =>
    navigate({ search: write(search, choices), hash }, { replace: true, preventScrollReset: true });
  return [useMemo(() => read(search), [search]), choose];
}

/** The choices that the server has let stand. One that is in error stays, to be corrected. */
export function upheld(choices: Choices, evaluation: Evaluation): Choices {
  const kept = new Map(choices);
  for (const { name, origin, value, error } of evaluation.parameters) {
    if (origin === "client") kept.set(name, value as Choice);
    else if (!error) kept.delete(name);
  }
  return kept;
}
