import { type ComponentProps, type ReactNode, useState } from "react";
import { useQueryParam } from "../shell/routing";
import { type Option, SelectField, TextField } from "./Form";
import "./Filters.css";

/** The fields above a list or a dashboard that narrow it. */
export function Filters({ children }: { children: ReactNode }) {
  return (
    <search className="filters" aria-label="Filters">
      {children}
    </search>
  );
}

/** A text field that reports a value on Enter, or as the focus leaves: half a value asks for nothing. */
export function PatientField({ value, onChange, ...field }: ComponentProps<typeof TextField>) {
  const [typed, setTyped] = useState({ over: value, text: value });
  if (typed.over !== value) setTyped({ over: value, text: value });
  const report = () => typed.text !== value && onChange(typed.text);
  const type = (text: string) => {
    setTyped({ over: value, text });
    // A date from the picker is whole, and so is a search that was cleared.
    if (field.type === "date" ? /^[1-9]\d{3}-/.test(text) : field.type === "search" && text === "") onChange(text);
  };
  return (
    <TextField
      {...field}
      value={typed.text}
      onChange={type}
      onBlur={report}
      onKeyDown={(event) => event.key === "Enter" && report()}
    />
  );
}

interface FilterProps {
  label: string;
  /** The query parameter that holds the filter. */
  param: string;
}

export function TextFilter({ param, ...field }: FilterProps & { placeholder: string; list?: string }) {
  const [value, setValue] = useQueryParam(param);
  return <PatientField {...field} type="search" value={value} onChange={(text) => setValue(text.trim())} />;
}

export function SelectFilter({ param, ...field }: FilterProps & { options: readonly Option[] }) {
  const [value, setValue] = useQueryParam(param);
  return <SelectField {...field} value={value} onChange={setValue} />;
}
