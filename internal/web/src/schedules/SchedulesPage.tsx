import { CalendarClock, History, Plus } from "lucide-react";
import { useList } from "../api/hooks";
import { May } from "../session/session";
import { toneOf } from "../ui/Badge";
import { DialogButton } from "../ui/DialogButton";
import { sentence } from "../ui/format";
import { ListTable } from "../ui/ListTable";
import { Page } from "../ui/Page";
import { Empty } from "../ui/States";
import { type Column, Titled } from "../ui/Table";
import { Time } from "../ui/Time";
import { BackfillDialog } from "./BackfillDialog";
import { BackfillList } from "./BackfillList";
import { cadenceOf } from "./cron";
import { ScheduleDialog } from "./ScheduleDialog";
import { live, nextTick, type Schedule, ScheduleState } from "./schedule";
import "./schedules.css";

const columns: Column<Schedule>[] = [
  { title: "Name", cell: ({ name, pipeline }) => <Titled title={name} note={pipeline?.id} /> },
  { title: "When", minor: true, cell: cadenceOf },
  { title: "Latest runs", minor: true, cell: (schedule) => <LatestRuns of={schedule} /> },
  { title: "Next", minor: true, cell: (schedule) => <Time at={nextTick(schedule)} /> },
  { title: "State", cell: (schedule) => <ScheduleState of={schedule} /> },
];

export default function SchedulesPage() {
  const schedules = useList("schedules_list", {}, live);
  return (
    <Page
      title="Schedules"
      actions={
        <>
          <May to="backfills_start">
            <DialogButton icon={History} dialog={(close) => <BackfillDialog onClose={close} />}>
              Backfill
            </DialogButton>
          </May>
          <May to="schedules_save">
            <DialogButton variant="primary" icon={Plus} dialog={(close) => <ScheduleDialog onClose={close} />}>
              New schedule
            </DialogButton>
          </May>
        </>
      }
    >
      <ListTable
        label="Schedules"
        list={schedules}
        columns={columns}
        keyOf={({ name }) => name}
        linkOf={({ name }) => `/schedules/${name}`}
        empty={
          <Empty icon={CalendarClock} title="No schedules yet">
            A schedule runs a released pipeline for each window of time, as that window ends.
          </Empty>
        }
      />
      <BackfillList />
    </Page>
  );
}

/** A mark for each run, with the newest on the right. */
function LatestRuns({ of: { status } }: { of: Schedule }) {
  const runs = status.runs?.toReversed() ?? [];
  if (runs.length === 0) return <span className="muted">None yet</span>;
  return (
    <span className="latest-runs" role="img" aria-label={runs.map(({ state }) => sentence(state)).join(", ")}>
      {runs.map(({ state, execution, interval_end }) => (
        <span key={execution ?? interval_end} data-tone={toneOf(state)} />
      ))}
    </span>
  );
}
