import { type ComponentProps, type ReactNode, useId } from "react";
import "./Form.css";

export function Form({ onSubmit, children }: { onSubmit: () => void; children: ReactNode }) {
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        onSubmit();
      }}
    >
      {children}
    </form>
  );
}

interface Labelling {
  label: string;
  hint?: ReactNode;
  problem?: string;
}

interface Control {
  id: string;
  "aria-invalid": boolean;
  "aria-describedby": string;
}

/** Puts a label, and a hint or a problem, around any control. */
export function Field({ label, hint, problem, children }: Labelling & { children: (control: Control) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-invalid": Boolean(problem), "aria-describedby": `${id}-note` })}
      <small id={`${id}-note`} data-problem={Boolean(problem)}>
        {problem ?? hint}
      </small>
    </div>
  );
}

type FieldProps<Tag extends "input" | "textarea" | "select"> = Labelling &
  Omit<ComponentProps<Tag>, "value" | "onChange"> & { value: string; onChange: (value: string) => void };

export function TextField({ label, hint, problem, onChange, ...input }: FieldProps<"input">) {
  return (
    <Field label={label} hint={hint} problem={problem}>
      {(control) => (
        <input autoComplete="off" {...control} {...input} onChange={(event) => onChange(event.target.value)} />
      )}
    </Field>
  );
}

export function TextArea({ label, hint, problem, onChange, ...area }: FieldProps<"textarea">) {
  return (
    <Field label={label} hint={hint} problem={problem}>
      {(control) => <textarea rows={3} {...control} {...area} onChange={(event) => onChange(event.target.value)} />}
    </Field>
  );
}

export type Option = string | { value: string; label: string };

export function SelectField({
  label,
  hint,
  problem,
  onChange,
  options,
  ...select
}: FieldProps<"select"> & { options: readonly Option[] }) {
  const choices = options.map((option) => (typeof option === "string" ? { value: option, label: option } : option));
  return (
    <Field label={label} hint={hint} problem={problem}>
      {(control) => (
        <select {...control} {...select} onChange={(event) => onChange(event.target.value)}>
          {choices.map((choice) => (
            <option key={choice.value} value={choice.value}>
              {choice.label}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

interface CheckboxProps {
  label: ReactNode;
  checked: boolean;
  disabled?: boolean;
  onChange: (checked: boolean) => void;
}

export function Checkbox({ label, onChange, ...input }: CheckboxProps) {
  return (
    <label className="checkbox">
      <input type="checkbox" {...input} onChange={(event) => onChange(event.target.checked)} />
      <span>{label}</span>
    </label>
  );
}
