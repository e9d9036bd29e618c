import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { once, useApi } from "../api/hooks";
import { Code } from "../code/Code";
import { type PipelineNode, pipelines, type Subject } from "../documents/families";
import { PinLink, Pins } from "../documents/PinLink";
import { specText } from "../documents/spec";
import { TemplateBody } from "../documents/TemplateBody";
import { ColumnLineage } from "../explain/ColumnLineage";
import { StoryView } from "../explain/StoryView";
import type { Explanation } from "../explain/types";
import { useMay } from "../session/session";
import { IconButton } from "../ui/Button";
import { count } from "../ui/format";
import { Facts, Section } from "../ui/Page";
import { ResultTable } from "../ui/ResultTable";
import { Empty, Loaded } from "../ui/States";
import { Tabs } from "../ui/Tabs";
import { destinationOf } from "./nodes";
import { graphOf, useExplanation } from "./useExplanation";

interface Props {
  subject: Subject;
  node: PipelineNode;
  /** The run form's values. */
  values: Record<string, unknown>;
}

export default function NodePanel({ onClose, ...props }: Props & { onClose: () => void }) {
  const { subject, node } = props;
  const explanation = useExplanation(subject);
  const explained = (show: (step: Explanation) => ReactNode) => (
    <Loaded query={explanation}>
      {({ steps }) => {
        const step = steps?.find((candidate) => candidate.node.short === node.id);
        return step ? show(step) : <Empty title="This node could not be read" />;
      }}
    </Loaded>
  );
  const [tab, setTab] = useState("");
  const mayProbe = useMay()("pipelines_execute_node");
  const hasRows = node.type === "DQL" && mayProbe;
  return (
    <Section title={node.id ?? ""} actions={<IconButton icon={X} label="Close the node" onClick={onClose} />}>
      {node.description && <p className="prose">{node.description}</p>}
      <NodeFacts node={node} />
      <Tabs
        label="Node"
        selected={tab}
        onSelect={setTab}
        tabs={[
          { id: "text", label: node.source ? "SQL" : "Definition", content: <NodeText node={node} /> },
          { id: "story", label: "Story", content: explained(({ story }) => <StoryView story={story} />) },
          {
            id: "columns",
            label: "Columns",
            content: explained((step) => <ColumnLineage of={step} graph={graphOf(subject)} />),
          },
          hasRows && { id: "rows", label: "First rows", content: <NodeRows key={node.id} {...props} /> },
        ]}
      />
    </Section>
  );
}

function NodeFacts({ node }: { node: PipelineNode }) {
  const { source, template, pipeline, imports, output, when, retry } = node;
  return (
    <Facts
      of={{
        "Runs on": source === "tempdb" ? source : source && <Link to={`/datasources/${source}`}>{source}</Link>,
        Template: template && <PinLink kind="Template" {...template} />,
        Pipeline: pipeline && <PinLink kind="Pipeline" {...pipeline} />,
        Imports: imports && <Pins kind="Template" pins={imports} />,
        "Goes to": destinationOf(node),
        Mode: output?.mode,
        "Only when": when && <code>{when}</code>,
        Attempts: retry?.attempts,
      }}
    />
  );
}

function NodeText({ node }: { node: PipelineNode }) {
  const { id = "", version = 0 } = node.template ?? {};
  const pinned = useApi("templates_get_version", { id, version }, { enabled: id !== "" });
  if (node.sql) return <Code label="SQL" language="sql" text={node.sql} />;
  if (node.template)
    return <Loaded query={pinned}>{({ definition }) => <TemplateBody template={definition} />}</Loaded>;
  return <Code label="Definition" language="yaml" text={specText(pipelines, { nodes: [node] })} />;
}

function NodeRows({ subject: { id, document }, node, values }: Props) {
  // Typing in the run form must not run the node again.
  const [parameters] = useState(values);
  const input = { id, version: document.version, node: node.id ?? "", parameters };
  const sample = useApi("pipelines_execute_node", input, { ...once, gcTime: 0 });
  return (
    <Loaded query={sample} label="Rehearsing the node, and those that it needs">
      {({ schema, rows, has_more }) => (
        <div className="stack tight">
          <ResultTable label="First rows" schema={schema} rows={rows} />
          <p className="muted small">
            {has_more ? "The first" : "All"} {count(rows.length, "row")}, for the values in the run form. Nothing was
            written.
          </p>
        </div>
      )}
    </Loaded>
  );
}
