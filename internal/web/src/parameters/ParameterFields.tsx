import type { ComponentProps } from "react";
import { problemAt, problemsOf } from "../api/error";
import { SelectField, TextArea, TextField } from "../ui/Form";
import { askable, type Parameter, type Parameters, type Texts, textOf, typed } from "./values";

// A number is typed as text, since a number field would round a long one. A timestamp is too, since
// the browser's picker has no zone and no microseconds.
const inputs: Record<string, Pick<ComponentProps<"input">, "type" | "step" | "placeholder">> = {
  DATE: { type: "date" },
  TIME: { type: "time", step: 1 },
  TIMESTAMP: { placeholder: "2026-01-31 08:00, in UTC" },
  BINARY: { placeholder: "base64" },
};

interface Props {
  parameters: Parameters | undefined;
  texts: Texts;
  onChange: (texts: Texts) => void;
  /** The failure of the last request. Its problems are shown at their fields. */
  error?: unknown;
}

/** A field for each of a pipeline's parameters. valuesOf turns the texts into what a request takes. */
export function ParameterFields({ parameters, texts, onChange, error }: Props) {
  return askable(parameters).map(([name, parameter]) => (
    <ParameterField
      key={name}
      label={name}
      parameter={parameter}
      value={typed(texts, name)}
      problem={problemAt(error, `parameters.${name}`)}
      onChange={(text) => onChange({ ...texts, [name]: text })}
    />
  ));
}

/** Whether a failure needs no notice of its own, since each of its problems has a field. */
export function isShownAtFields(error: unknown, parameters: Parameters | undefined): boolean {
  const shown = askable(parameters).filter(([name]) => problemAt(error, `parameters.${name}`));
  return shown.length > 0 && shown.length === problemsOf(error).length;
}

interface FieldProps {
  label: string;
  parameter: Parameter;
  value: string;
  problem?: string;
  onChange: (text: string) => void;
}

function ParameterField({ parameter, ...given }: FieldProps) {
  const field = { ...given, hint: hintOf(parameter), required: parameter.required };
  const fallback = textOf(parameter.default);
  const choices = parameter.type === "BOOLEAN" ? ["true", "false"] : parameter.constraints?.one_of?.map(textOf);
  if (parameter.list) return <TextArea {...field} rows={2} placeholder={fallback} />;
  if (choices)
    return <SelectField {...field} options={[{ value: "", label: fallback && `${fallback} (default)` }, ...choices]} />;
  return <TextField {...field} placeholder={fallback} {...inputs[parameter.type ?? ""]} />;
}

function hintOf({ type = "", description, list, required, default: fallback, constraints = {} }: Parameter): string {
  const { min, max, one_of } = constraints;
  const facts = [
    required ? `Required ${type.toLowerCase()}` : `Optional ${type.toLowerCase()}`,
    list && "one on each line",
    list && one_of && `of ${one_of.map(textOf).join(", ")}`,
    min !== undefined && `from ${textOf(min)}`,
    max !== undefined && `up to ${textOf(max)}`,
    // These fields have no placeholder to show it in.
    type in inputs && fallback !== undefined && `by default ${textOf(fallback)}`,
  ];
  return [facts.filter(Boolean).join(", "), description].filter(Boolean).join(" · ");
}
