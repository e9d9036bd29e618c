import { useState } from "react";
import { useNavigate } from "react-router";
import { useAction } from "../api/hooks";
import { FormDialog } from "../ui/Dialog";
import { Checkbox, TextField } from "../ui/Form";
import { amount, useFields } from "../ui/useFields";
import type { Schedule } from "./schedule";
import { useRecurrence } from "./useRecurrence";

/** Starts a backfill, which may take its pipeline and its ticks from a schedule. */
export function BackfillDialog({ like, onClose }: { like?: Schedule; onClose: () => void }) {
  const navigate = useNavigate();
  const start = useAction("backfills_start", ({ name }) => navigate(`/backfills/${name}`));
  const recurrence = useRecurrence(like, start.error);
  const { texts, field } = useFields({ from: "", to: "", parallel: "1" }, start.error);
  const [onlyFailed, setOnlyFailed] = useState(false);
  return (
    <FormDialog
      title={like ? `Backfill ${like.name}` : "Backfill"}
      verb="Start"
      action={start}
      onClose={onClose}
      onSubmit={() =>
        start.mutate({ ...recurrence.spec, ...texts, parallel: amount(texts.parallel), only_failed: onlyFailed })
      }
    >
      <div className="columns">
        <TextField label="Windows that start from" type="date" required {...field("from")} />
        <TextField label="and before" type="date" required min={texts.from} {...field("to")} />
      </div>
      {recurrence.fields}
      <TextField label="Runs at once" type="number" min={1} max={32} {...field("parallel")} />
      <Checkbox label="Only the windows whose latest run failed" checked={onlyFailed} onChange={setOnlyFailed} />
    </FormDialog>
  );
}
