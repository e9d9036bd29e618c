import { Link } from "react-router";
import { pathOf } from "../documents/families";
import { CheckList } from "../execution/CheckList";
import { RunResult } from "../execution/RunResult";
import { type Run, useRun } from "../execution/useRun";
import { ParameterValues } from "../parameters/ParameterValues";
import { usePathParam } from "../shell/routing";
import { Status } from "../ui/Badge";
import { Disclosure } from "../ui/Disclosure";
import { Facts, LoadedPage, Page, Section } from "../ui/Page";
import { Notice } from "../ui/States";
import { Time } from "../ui/Time";
import { RootCause } from "./RootCause";
import { RunActions } from "./RunActions";
import { nameOf, Starter, took, Variant } from "./run";
import { Timeline } from "./Timeline";

const crumbs = [{ label: "Runs", to: "/runs" }];

export default function RunPage() {
  return (
    <LoadedPage query={useRun(usePathParam("id"))} title="Run" crumbs={crumbs}>
      {(run) => <Opened key={run.id} run={run} />}
    </LoadedPage>
  );
}

function Opened({ run }: { run: Run }) {
  const { pipeline, phase = "PENDING", nodes = [] } = run;
  return (
    <Page
      title={nameOf(run)}
      crumbs={crumbs}
      badges={
        <>
          <Status of={phase} />
          <Variant run={run} />
        </>
      }
      actions={<RunActions run={run} />}
    >
      {run.error && <RootCause run={run} />}
      {phase === "PENDING" && <Notice>It is waiting for an executor, or for its turn at a datasource.</Notice>}
      <Facts
        of={{
          Pipeline: pipeline && <Link to={pathOf(run.draft ? { id: pipeline.id } : pipeline)}>{pipeline.id}</Link>,
          "Started by": <Starter run={run} />,
          When: <Time at={run.created_at} />,
          Took: took(run),
          Parameters: run.parameters && <ParameterValues of={run.parameters} />,
        }}
      />
      {nodes.length > 0 && (
        <Section title="Timeline">
          <Timeline run={run} nodes={nodes} />
        </Section>
      )}
      {run.checks && (
        <Section title="Checks">
          <CheckList checks={run.checks} />
        </Section>
      )}
      {run.result && run.kind === "execution" && (
        <Section title="Result">
          <RunResult id={run.id} />
        </Section>
      )}
      <Disclosure summary="Ids, for kubectl and logs">
        <Facts of={{ Run: run.id, Execution: run.name, "Correlation id": run.correlation_id, "Body hash": run.hash }} />
      </Disclosure>
    </Page>
  );
}
