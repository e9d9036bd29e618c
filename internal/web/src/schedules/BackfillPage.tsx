import { Link } from "react-router";
import { useApi } from "../api/hooks";
import { PinLink } from "../documents/PinLink";
import { ParameterValues } from "../parameters/ParameterValues";
import { May } from "../session/session";
import { usePathParam } from "../shell/routing";
import { ActionButton } from "../ui/ActionButton";
import { Status } from "../ui/Badge";
import { Facts, LoadedPage, Page, Section } from "../ui/Page";
import { conditionOf } from "../ui/Readiness";
import { Notice } from "../ui/States";
import { Time } from "../ui/Time";
import { BackfillProgress } from "./BackfillProgress";
import { cadenceOf } from "./cron";
import { type Backfill, live } from "./schedule";
import { WindowTable } from "./WindowTable";

const crumbs = [{ label: "Schedules", to: "/schedules" }];

export default function BackfillPage() {
  const name = usePathParam("name");
  return (
    <LoadedPage query={useApi("backfills_get", { name }, live)} title={name} crumbs={crumbs}>
      {(backfill) => <Opened backfill={backfill} />}
    </LoadedPage>
  );
}

function Opened({ backfill }: { backfill: Backfill }) {
  const { name, status, pipeline, parameters } = backfill;
  const { phase = "PENDING" } = status;
  const waiting = phase === "PENDING" && conditionOf(status, "Reconciling");
  return (
    <Page
      title={`Backfill ${name}`}
      crumbs={crumbs}
      badges={<Status of={phase} />}
      actions={
        <>
          <Link to={`/runs?pipeline=${pipeline?.id}`}>The pipeline's runs</Link>
          {!status.finished_at && !backfill.cancel && (
            <May to="backfills_cancel">
              <ActionButton
                operation="backfills_cancel"
                input={{ name }}
                verb="Stop"
                what="this backfill"
                danger
                button={{ variant: undefined }}
              >
                The runs under way are cancelled, and no more start. What has been written stays.
              </ActionButton>
            </May>
          )}
        </>
      }
    >
      {waiting && <Notice tone="warn">{waiting}</Notice>}
      <div className="card" role="status">
        <BackfillProgress status={status} />
      </div>
      <Facts
        of={{
          Pipeline: <PinLink kind="Pipeline" id={pipeline?.id} version={status.version} />,
          Range: `${backfill.from} to ${backfill.to}${backfill.only_failed ? ", only what had failed" : ""}`,
          Ticks: cadenceOf(backfill),
          "Runs at once": backfill.parallel ?? 1,
          Parameters: parameters && <ParameterValues of={parameters} />,
          Ended: status.finished_at && <Time at={status.finished_at} />,
        }}
      />
      {status.runs && (
        <Section title={status.finished_at ? "The last that did not succeed" : "Under way, or failed"}>
          <WindowTable windows={status.runs} timeZone={backfill.time_zone} />
        </Section>
      )}
    </Page>
  );
}
