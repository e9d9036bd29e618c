import { History, Pause, Pencil, Play } from "lucide-react";
import { useNavigate } from "react-router";
import { useAction } from "../api/hooks";
import { May } from "../session/session";
import { ActionButton } from "../ui/ActionButton";
import { Button } from "../ui/Button";
import { DialogButton } from "../ui/DialogButton";
import { ErrorNotice } from "../ui/States";
import { BackfillDialog } from "./BackfillDialog";
import { ScheduleDialog } from "./ScheduleDialog";
import type { Schedule } from "./schedule";

export function ScheduleActions({ schedule }: { schedule: Schedule }) {
  const { name, suspend } = schedule;
  const navigate = useNavigate();
  const toggle = useAction(suspend ? "schedules_resume" : "schedules_suspend");
  return (
    <May to="schedules_save">
      <ActionButton
        operation="schedules_delete"
        input={{ name }}
        verb="Delete"
        what={name}
        danger
        onDone={() => navigate("/schedules")}
      >
        Its runs under way are cancelled. Their history stays.
      </ActionButton>
      <DialogButton icon={Pencil} dialog={(close) => <ScheduleDialog schedule={schedule} onClose={close} />}>
        Edit
      </DialogButton>
      <Button icon={suspend ? Play : Pause} busy={toggle.isPending} onClick={() => toggle.mutate({ name })}>
        {suspend ? "Resume" : "Suspend"}
      </Button>
      <May to="backfills_start">
        <DialogButton icon={History} dialog={(close) => <BackfillDialog like={schedule} onClose={close} />}>
          Backfill
        </DialogButton>
      </May>
      <ActionButton
        operation="schedules_run"
        input={{ name }}
        verb="Run"
        what="now"
        button={{ variant: "primary", icon: Play, children: "Run now" }}
      >
        The latest complete window runs, even if it has run before.
      </ActionButton>
      <ErrorNotice error={toggle.error} />
    </May>
  );
}
