import { PatientField } from "../ui/Filters";
import { SelectField } from "../ui/Form";
import type { Choice } from "./choices";
import { MultiSelect } from "./MultiSelect";
import type { Filter } from "./protocol";

const yesOrNo = [
  { value: "true", label: "Yes" },
  { value: "false", label: "No" },
];

interface Props {
  filter: Filter;
  choice: Choice | undefined;
  /** No choice gives the filter its default again. */
  onChange: (choice: Choice | undefined) => void;
}

export function FilterField({ filter, choice, onChange }: Props) {
  const fallback = filter.origin === "client" ? null : (filter.value as Choice | null);
  const items = [choice ?? fallback ?? []].flat();
  const choose = (chosen: string[]) => onChange(filter.list && chosen.length > 0 ? chosen : chosen[0]);
  const field = {
    label: filter.label,
    title: filter.description,
    disabled: filter.disabled,
    problem: filter.error?.message,
    hint: filter.reset && "A choice is no longer offered",
  };
  if (!filter.choice && filter.type !== "BOOLEAN") {
    const split = (text: string) => (filter.list ? text.split(",").map((item) => item.trim()) : [text]);
    // A number is typed as text, since a number field would round a long one.
    return (
      <PatientField
        {...field}
        type={filter.type === "DATE" && !filter.list ? "date" : "text"}
        placeholder={filter.list ? "Several, with commas" : undefined}
        value={items.join(", ")}
        onChange={(text) => choose(split(text).filter(Boolean))}
      />
    );
  }
  const options = filter.choice ? filter.options : yesOrNo;
  if (filter.list) return <MultiSelect {...field} options={options} values={items} onChange={choose} />;
  // An option goes by its place, since its value may be the empty text.
  const places = options.map(({ label }, place) => ({ value: String(place), label }));
  const place = options.findIndex(({ value }) => value === items[0]);
  return (
    <SelectField
      {...field}
      options={filter.required && place >= 0 ? places : [{ value: "-1", label: "Any" }, ...places]}
      value={String(place)}
      onChange={(chosen) => onChange(options[Number(chosen)]?.value)}
    />
  );
}
