import { lazy, Suspense, useState } from "react";
import type { PipelineDefinition, Subject } from "../documents/families";
import { RunResult } from "../execution/RunResult";
import { useRun } from "../execution/useRun";
import { type Texts, textsOf, valuesOf } from "../parameters/values";
import { useQueryParam } from "../shell/routing";
import { Section } from "../ui/Page";
import { ErrorNotice, Loading, Notice } from "../ui/States";
import { PipelineGraph } from "./PipelineGraph";
import { RunForm } from "./RunForm";
import { useExplanation } from "./useExplanation";
import "./PipelineOverview.css";

const NodePanel = lazy(() => import("./NodePanel"));

export default function PipelineOverview(subject: Subject) {
  const definition = subject.document.definition as PipelineDefinition;
  const [selected, select] = useQueryParam("node");
  const [runId, setRunId] = useQueryParam("run");
  const followed = useRun(runId);
  // A run of another body would paint the wrong graph.
  const run = (followed.data?.hash ?? subject.document.hash) === subject.document.hash ? followed.data : undefined;
  const [edited, setTexts] = useState<Texts>();
  const texts = edited ?? textsOf(run?.parameters);
  const node = definition.nodes?.find(({ id }) => id === selected);
  return (
    <div className="with-aside pipeline">
      <PipelineGraph
        definition={definition}
        statuses={run?.nodes}
        selected={selected}
        onSelect={(id) => select(id === selected ? "" : id)}
      />
      <RunForm subject={subject} texts={texts} onChange={setTexts} run={run} onStart={setRunId} />
      <div className="stack loose">
        <ErrorNotice error={followed.error} />
        {run?.error && (
          <Notice
            tone={run.phase === "FAILED" ? "bad" : "warn"}
            title={run.error.node ? `${run.error.node} failed` : "The run did not finish"}
          >
            <p className="prose">{run.error.message}</p>
          </Notice>
        )}
        {node && (
          <Suspense fallback={<Loading />}>
            <NodePanel
              subject={subject}
              node={node}
              values={valuesOf(definition.parameters, texts)}
              onClose={() => select("")}
            />
          </Suspense>
        )}
        {!node && !run && <Summary {...subject} />}
        {run?.result && (
          <Section title="Result">
            <RunResult key={run.id} id={run.id} />
          </Section>
        )}
      </div>
    </div>
  );
}

function Summary(subject: Subject) {
  const story = useExplanation(subject).data?.story;
  return (
    <div className="stack tight prose">
      {story && <p>{story.summary}</p>}
      <p className="muted">Choose a node to see its SQL, its story and where its columns come from.</p>
    </div>
  );
}
