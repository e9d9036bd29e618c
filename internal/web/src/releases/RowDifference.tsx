import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../api/client";
import { once } from "../api/hooks";
import type { PipelineDefinition } from "../documents/families";
import { RunResult } from "../execution/RunResult";
import { ParameterFields } from "../parameters/ParameterFields";
import { askable, isComplete, type Texts, textsOf, valuesOf } from "../parameters/values";
import { returnsRows } from "../pipelines/nodes";
import { Button } from "../ui/Button";
import { Form } from "../ui/Form";
import { Section } from "../ui/Page";
import { Loaded } from "../ui/States";
import type { Body, Change } from "./changes";
import { DifferenceTable } from "./DifferenceTable";

const pipelineOf = (body: Body | undefined) => (body?.definition ?? {}) as PipelineDefinition;

export function hasRows(body: Body | undefined): body is Body {
  return pipelineOf(body).nodes?.some(returnsRows) ?? false;
}

async function rehearse(id: string, body: Body, texts: Texts, signal: AbortSignal): Promise<string> {
  const parameters = valuesOf(pipelineOf(body).parameters, texts);
  const input = { id, version: body.version, parameters, rehearse: true, "DP-Result-Page-Rows": 1 };
  const { execution } = await call("pipelines_execute", input, signal);
  if (execution.hash !== body.hash) throw new Error("The draft has changed since this page was opened.");
  return execution.id;
}

/** Rehearses the release, if it has rows, and then the draft. */
async function compare({ id, before, after }: Change, texts: Texts, signal: AbortSignal) {
  const base = hasRows(before) && (await rehearse(id, before, texts, signal));
  const run = await rehearse(id, after, texts, signal);
  return { run, difference: base ? await call("executions_compare", { id: run, base }, signal) : undefined };
}

export function RowDifference({ change }: { change: Change }) {
  const draft = pipelineOf(change.after);
  const parameters = { ...pipelineOf(change.before).parameters, ...draft.parameters };
  // A value that a run must have starts as the one that the draft's checks use.
  const [texts, setTexts] = useState(() => {
    const examples = Object.entries(Object.assign({}, ...(draft.checks ?? []).map((check) => check.parameters)));
    return textsOf(Object.fromEntries(examples.filter(([name]) => parameters[name]?.required)));
  });
  const [asked, setAsked] = useState(texts);
  const ready = isComplete(parameters, asked);
  const comparison = useQuery({
    queryKey: ["rows", change.after.hash, asked],
    queryFn: ({ signal }) => compare(change, asked, signal),
    enabled: ready,
    ...once,
    gcTime: 0,
  });
  const given = Object.entries(valuesOf(parameters, asked)).map(([name, value]) => `${name} ${value}`);
  return (
    <Section title={hasRows(change.before) ? "The rows that differ" : "The rows that it gives"}>
      {ready && (
        <Loaded query={comparison} label="Rehearsing. Nothing is written.">
          {({ run, difference }) => (difference ? <DifferenceTable difference={difference} /> : <RunResult id={run} />)}
        </Loaded>
      )}
      {askable(parameters).length > 0 && (
        <details open={!ready}>
          <summary className="muted small">
            {ready ? `Rehearsed with ${given.join(", ") || "the default values"}` : "Give the values to rehearse with"}
          </summary>
          <Form onSubmit={() => (asked === texts ? comparison.refetch() : setAsked(texts))}>
            <div className="columns">
              <ParameterFields parameters={parameters} texts={texts} onChange={setTexts} error={comparison.error} />
            </div>
            <div>
              <Button type="submit" busy={comparison.isFetching}>
                Rehearse
              </Button>
            </div>
          </Form>
        </details>
      )}
    </Section>
  );
}
