import { useNavigate } from "react-router";
import { useAction } from "../api/hooks";
import { FormDialog } from "../ui/Dialog";
import { Disclosure } from "../ui/Disclosure";
import { SelectField, TextField } from "../ui/Form";
import { useFields } from "../ui/useFields";
import type { Schedule } from "./schedule";
import { useRecurrence } from "./useRecurrence";

const whenMissed = [
  { value: "", label: "Skip it" },
  { value: "latest", label: "Run the latest, within a day" },
  { value: "all", label: "Run them all, in order" },
];

const whenOverlapping = [
  { value: "", label: "As suits the missed ticks" },
  { value: "skip", label: "Skip it" },
  { value: "wait", label: "Wait" },
  { value: "allow", label: "Run both" },
];

function textsOf(schedule?: Schedule) {
  return {
    name: schedule?.name ?? "",
    description: schedule?.description ?? "",
    missed: schedule?.missed === "skip" ? "" : (schedule?.missed ?? ""),
    overlap: schedule?.overlap ?? "",
    "notify.url_secret_ref.name": schedule?.notify?.url_secret_ref?.name ?? "",
    "notify.url_secret_ref.key": schedule?.notify?.url_secret_ref?.key ?? "url",
  };
}

/** Makes a schedule, or changes one. */
export function ScheduleDialog({ schedule, onClose }: { schedule?: Schedule; onClose: () => void }) {
  const navigate = useNavigate();
  const save = useAction(schedule ? "schedules_save" : "schedules_create", ({ name }) =>
    schedule ? onClose() : navigate(`/schedules/${name}`),
  );
  const recurrence = useRecurrence(schedule, save.error);
  const { texts, field } = useFields(textsOf(schedule), save.error);
  const { "notify.url_secret_ref.name": secret, "notify.url_secret_ref.key": key, ...spec } = texts;
  const notify = secret ? { url_secret_ref: { name: secret, key } } : undefined;
  return (
    <FormDialog
      title={schedule ? `Edit ${schedule.name}` : "New schedule"}
      verb="Save"
      action={save}
      onClose={onClose}
      onSubmit={() => save.mutate({ ...spec, ...recurrence.spec, notify, suspend: schedule?.suspend })}
    >
      {!schedule && <TextField label="Name" required placeholder="daily-totals" {...field("name")} />}
      {recurrence.fields}
      <TextField label="Description" {...field("description")} />
      <Disclosure summary="Missed ticks, overlaps and notices">
        <div className="columns">
          <SelectField label="When a tick was missed" options={whenMissed} {...field("missed")} />
          <SelectField label="When a run is still under way" options={whenOverlapping} {...field("overlap")} />
          <TextField
            label="Secret with a webhook's URL"
            hint="Failures are posted there."
            {...field("notify.url_secret_ref.name")}
          />
          <TextField label="Its key" {...field("notify.url_secret_ref.key")} />
        </div>
      </Disclosure>
    </FormDialog>
  );
}
