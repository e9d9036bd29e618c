import { Play, Square } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { useAction } from "../api/hooks";
import type { PipelineDefinition, Subject } from "../documents/families";
import { isUnderWay, type Run } from "../execution/useRun";
import { isShownAtFields, ParameterFields } from "../parameters/ParameterFields";
import { type Texts, valuesOf } from "../parameters/values";
import { useMay, useSession } from "../session/session";
import { Status } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Checkbox, Form } from "../ui/Form";
import { duration } from "../ui/format";
import { ErrorNotice } from "../ui/States";
import { writesToDatasource } from "./nodes";

interface Props {
  subject: Subject;
  texts: Texts;
  onChange: (texts: Texts) => void;
  run: Run | undefined;
  onStart: (run: string) => void;
}

export function RunForm({ subject: { id, document }, texts, onChange, run, onStart }: Props) {
  const { parameters, nodes = [] } = document.definition as PipelineDefinition;
  const may = useMay();
  const isDraft = document.state === "DRAFT";
  const writes = nodes.some(writesToDatasource);
  const mayRehearse = may("execution.run_drafts");
  const mayWrite = !isDraft && may("execution.run_writes");
  const [rehearse, setRehearse] = useState(writes && !mayWrite);
  const start = useAction("pipelines_start", (started) => onStart(started.id));
  const refusal =
    (document.state === "DISCARDED" && "A discarded version cannot be run.") ||
    (!may("pipelines_start") && "You may not run pipelines here.") ||
    (isDraft && !mayRehearse && "Running a draft takes the role author.") ||
    (writes &&
      !mayRehearse &&
      !mayWrite &&
      "This pipeline writes to a datasource, so running it takes the role releaser.");
  return (
    <section className="card stack" aria-label="Run">
      <h2>Run {isDraft ? "the draft" : `v${document.version}`}</h2>
      {refusal ? (
        <p className="muted">{refusal}</p>
      ) : (
        <Form
          onSubmit={() =>
            start.mutate({ id, version: document.version, parameters: valuesOf(parameters, texts), rehearse })
          }
        >
          <ParameterFields parameters={parameters} texts={texts} onChange={onChange} error={start.error} />
          {mayRehearse && (writes || nodes.some((node) => node.pipeline)) && (
            <Checkbox label="Rehearse: change no datasource" checked={rehearse} onChange={setRehearse} />
          )}
          {!isShownAtFields(start.error, parameters) && <ErrorNotice error={start.error} />}
          <Button type="submit" variant="primary" icon={Play} busy={start.isPending || isUnderWay(run)}>
            {rehearse ? "Rehearse" : "Run"}
          </Button>
        </Form>
      )}
      {run && <RunState run={run} />}
    </section>
  );
}

function RunState({ run }: { run: Run }) {
  const cancel = useAction("executions_cancel");
  const { user } = useSession();
  const mayCancel = useMay()("execution.manage") || run.requested_by === user;
  return (
    <>
      <div className="row small" role="status">
        <Status of={run.phase ?? "PENDING"} />
        <span className="muted grow">
          {run.started_at &&
            run.finished_at &&
            `in ${duration(Date.parse(run.finished_at) - Date.parse(run.started_at))}`}
        </span>
        {isUnderWay(run) && mayCancel && (
          <Button variant="quiet" icon={Square} busy={cancel.isPending} onClick={() => cancel.mutate({ id: run.id })}>
            Cancel
          </Button>
        )}
        <Link to={`/runs/${run.id}`}>Details</Link>
      </div>
      <ErrorNotice error={cancel.error} />
    </>
  );
}
