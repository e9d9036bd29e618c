import { useId, useState } from "react";
import { ParameterFields } from "../parameters/ParameterFields";
import { textOf, textsOf, typed, valuesOf } from "../parameters/values";
import { PinFields, pinOf, pinTexts } from "../pipelines/PinFields";
import { useReleaseParameters } from "../pipelines/useReleaseParameters";
import { TextField } from "../ui/Form";
import { useFields } from "../ui/useFields";
import { cronInWords } from "./cron";
import type { Schedule } from "./schedule";

/** Each run is given these by its window. */
const windowParameters = ["interval_start", "interval_end"];

/** The part of a form that a schedule and a backfill share: what runs, with which values, at which ticks. */
export function useRecurrence(like: Schedule | undefined, error: unknown) {
  const zones = useId();
  const initial = { ...pinTexts(like?.pipeline), cron: like?.cron ?? "0 6 * * *", time_zone: like?.time_zone ?? "UTC" };
  const { texts, field } = useFields(initial, error);
  const [given, setGiven] = useState(textsOf(like?.parameters));
  const pipeline = pinOf(texts);
  const declared = useReleaseParameters(pipeline.id, pipeline.version);
  const asked = Object.fromEntries(Object.entries(declared ?? {}).filter(([name]) => !windowParameters.includes(name)));
  // A value that was not edited is kept as it is, since a field shows "" and [] as it shows no value.
  const untouched = Object.entries(like?.parameters ?? {}).filter(
    ([name, value]) => !declared || (Object.hasOwn(asked, name) && typed(given, name) === textOf(value)),
  );
  const parameters = { ...valuesOf(asked, given), ...Object.fromEntries(untouched) };
  const fields = (
    <>
      <PinFields field={field} />
      <ParameterFields parameters={asked} texts={given} onChange={setGiven} error={error} />
      <div className="columns">
        <TextField
          label="Cron expression"
          required
          hint={cronInWords(texts.cron) ?? "Minute, hour, day, month and weekday"}
          {...field("cron")}
        />
        <TextField label="Time zone" required list={zones} {...field("time_zone")} />
      </div>
      <datalist id={zones}>
        {Intl.supportedValuesOf("timeZone").map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
    </>
  );
  return { fields, spec: { pipeline, parameters, cron: texts.cron, time_zone: texts.time_zone } };
}
