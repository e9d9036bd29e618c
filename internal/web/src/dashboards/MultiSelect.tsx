import { ChevronDown } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Button } from "../ui/Button";
import { Checkbox, Field } from "../ui/Form";
import { number } from "../ui/format";
import "./MultiSelect.css";

/** A list of more options than the first has a search. It shows no more of them than the second. */
const fewOptions = 8;
const mostShown = 200;

interface Props {
  label: string;
  title?: string;
  hint?: ReactNode;
  problem?: string;
  disabled?: boolean;
  options: { value: string; label: string }[];
  values: string[];
  onChange: (values: string[]) => void;
}

export function MultiSelect({ label, hint, problem, title, disabled, ...list }: Props) {
  const [open, setOpen] = useState(false);
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!open) return;
    const listening = new AbortController();
    const leave = ({ target }: Event) => box.current?.contains(target as Node) || setOpen(false);
    const dismiss = ({ key }: KeyboardEvent) => {
      if (key !== "Escape") return;
      box.current?.querySelector("button")?.focus();
      setOpen(false);
    };
    document.addEventListener("pointerdown", leave, listening);
    document.addEventListener("focusin", leave, listening);
    document.addEventListener("keydown", dismiss, listening);
    return () => listening.abort();
  }, [open]);
  const chosen = new Set(list.values);
  const labels = list.options.filter(({ value }) => chosen.has(value)).map((option) => option.label);
  return (
    <Field label={label} hint={hint} problem={problem}>
      {(control) => (
        <div className="multi-select" ref={box}>
          <button
            {...control}
            type="button"
            title={title}
            disabled={disabled}
            aria-expanded={open}
            onClick={() => setOpen(!open)}
          >
            <span className="truncate grow">{labels.join(", ") || "Any"}</span>
            <ChevronDown aria-hidden />
          </button>
          {open && <Options label={label} {...list} />}
        </div>
      )}
    </Field>
  );
}

function Options({ label, options, values, onChange }: Pick<Props, "label" | "options" | "values" | "onChange">) {
  const [search, setSearch] = useState("");
  const found = options.filter((option) => option.label.toLowerCase().includes(search.toLowerCase()));
  return (
    <fieldset className="stack tight" aria-label={`Options of ${label}`}>
      {options.length > fewOptions && (
        <input
          type="search"
          aria-label="Search"
          placeholder="Search"
          onChange={(event) => setSearch(event.target.value)}
        />
      )}
      {found.slice(0, mostShown).map((option) => (
        <Checkbox
          key={option.value}
          label={option.label}
          checked={values.includes(option.value)}
          onChange={(checked) =>
            onChange(checked ? [...values, option.value] : values.filter((value) => value !== option.value))
          }
        />
      ))}
      {found.length === 0 && <p className="muted">Nothing to choose</p>}
      {found.length > mostShown && <p className="muted small">Search to see {number(found.length - mostShown)} more</p>}
      <Button variant="quiet" onClick={() => onChange([])}>
        Clear
      </Button>
    </fieldset>
  );
}
