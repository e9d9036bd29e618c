import { Link } from "react-router";
import { useApi } from "../api/hooks";
import { PinLink } from "../documents/PinLink";
import { ParameterValues } from "../parameters/ParameterValues";
import { scheduleUser } from "../runs/run";
import { May } from "../session/session";
import { usePathParam } from "../shell/routing";
import { ActionButton } from "../ui/ActionButton";
import { fromNow } from "../ui/format";
import { Facts, LoadedPage, Page, Section } from "../ui/Page";
import { conditionOf } from "../ui/Readiness";
import { Empty, Notice } from "../ui/States";
import { Time } from "../ui/Time";
import { cadenceOf } from "./cron";
import { ScheduleActions } from "./ScheduleActions";
import { clock, live, nextTick, type Schedule, ScheduleState } from "./schedule";
import { WindowTable } from "./WindowTable";

const crumbs = [{ label: "Schedules", to: "/schedules" }];

export default function SchedulePage() {
  const name = usePathParam("name");
  return (
    <LoadedPage query={useApi("schedules_get", { name }, live)} title={name} crumbs={crumbs}>
      {(schedule) => <Opened schedule={schedule} />}
    </LoadedPage>
  );
}

function Opened({ schedule }: { schedule: Schedule }) {
  const { name, status, time_zone, parameters } = schedule;
  const next = nextTick(schedule);
  return (
    <Page
      title={name}
      crumbs={crumbs}
      badges={<ScheduleState of={schedule} />}
      description={schedule.description}
      actions={<ScheduleActions schedule={schedule} />}
    >
      <Setbacks schedule={schedule} />
      <Facts
        of={{
          Pipeline: <PinLink kind="Pipeline" {...schedule.pipeline} />,
          When: cadenceOf(schedule),
          Parameters: parameters && <ParameterValues of={parameters} />,
          "Last success": status.last_success && <Time at={status.last_success} />,
          Next: next && `${clock(next, time_zone)} (${fromNow(new Date(next))})`,
          "Notices go to": schedule.notify && `the URL in the Secret ${schedule.notify.url_secret_ref?.name}`,
        }}
      />
      <Section title="Latest windows" actions={<Link to={`/runs?by=${scheduleUser}${name}`}>All its runs</Link>}>
        {status.runs ? (
          <WindowTable windows={status.runs} timeZone={time_zone} />
        ) : (
          <Empty title="It has not run yet" />
        )}
      </Section>
    </Page>
  );
}

function Setbacks({ schedule: { name, status } }: { schedule: Schedule }) {
  const blocked = conditionOf(status, "Stalled");
  const cannotRun = conditionOf(status, "Reconciling");
  const undelivered = conditionOf(status, "Notified", "False");
  const unblock = (
    <May to="schedules_unblock">
      <ActionButton
        operation="schedules_unblock"
        input={{ name }}
        verb="Unblock"
        what={name}
        button={{ variant: undefined }}
      >
        Do this once you have looked at what the lost run wrote. Its window is not run again.
      </ActionButton>
    </May>
  );
  return (
    <>
      {blocked && (
        <Notice tone="bad" title="No tick starts until someone unblocks it" action={unblock}>
          {blocked}
        </Notice>
      )}
      {cannotRun && (
        <Notice tone="warn" title="It cannot run">
          {cannotRun}
        </Notice>
      )}
      {undelivered && (
        <Notice tone="warn" title="A notice could not be delivered">
          {undelivered}
        </Notice>
      )}
    </>
  );
}
