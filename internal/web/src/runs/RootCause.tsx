import { Link } from "react-router";
import { useApi } from "../api/hooks";
import { Code } from "../code/Code";
import { PinLink } from "../documents/PinLink";
import type { Run } from "../execution/useRun";
import { Notice } from "../ui/States";
import { nameOf } from "./run";
import { useDefinition } from "./useDefinition";

/** Why a run did not succeed. Where a child pipeline failed, it goes down to the node that did. */
export function RootCause({ run, below = false }: { run: Run; below?: boolean }) {
  const id = run.nodes?.find((node) => node.id === run.error?.node)?.child ?? "";
  const child = useApi("executions_get", { id }, { enabled: id !== "" }).data;
  return child?.error ? <RootCause run={child} below /> : <Cause run={run} below={below} />;
}

function Cause({ run, below }: { run: Run; below: boolean }) {
  const { code, message, node: failed } = run.error ?? {};
  const node = useDefinition(run)?.nodes?.find(({ id }) => id === failed);
  const aborted = run.phase === "ABORTED";
  const title = (
    <>
      {aborted ? "It was stopped" : failed ? `The node ${failed} failed` : "It failed"}
      {node?.source && !aborted && ` on ${node.source}`}
      {below && (
        <>
          , in <Link to={`/runs/${run.id}`}>{nameOf(run)}</Link>
        </>
      )}
    </>
  );
  return (
    <section className="stack tight" aria-label="Root cause">
      <Notice tone={aborted ? "warn" : "bad"} title={title}>
        <p className="prose">{message?.replace(`node ${failed}: `, "")}</p>
        <code className="muted small">{code}</code>
        {node?.template && (
          <p>
            It runs <PinLink kind="Template" {...node.template} />.
          </p>
        )}
      </Notice>
      {node?.sql && <Code label={`The SQL of ${failed}`} language="sql" text={node.sql} />}
    </section>
  );
}
