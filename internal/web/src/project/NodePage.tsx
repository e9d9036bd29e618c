import { keepPreviousData } from "@tanstack/react-query";
import { Pencil } from "lucide-react";
import { useNavigate } from "react-router";
import { useApi } from "../api/hooks";
import { Code } from "../code/Code";
import { ColumnLineage } from "../explain/ColumnLineage";
import { StoryView } from "../explain/StoryView";
import type { Explanation } from "../explain/types";
import { usePathParam, useQueryParam } from "../shell/routing";
import { Badge } from "../ui/Badge";
import { DialogButton } from "../ui/DialogButton";
import { Disclosure } from "../ui/Disclosure";
import { Checkbox } from "../ui/Form";
import { sentence } from "../ui/format";
import { type Crumb, Facts, LoadedPage, Page } from "../ui/Page";
import { Tabs } from "../ui/Tabs";
import { AiExplanation } from "./AiExplanation";
import { DescribeDialog } from "./DescribeDialog";
import { Impact } from "./Impact";
import { ProjectGraph } from "./ProjectGraph";
import { nodePath, useMayWrite, useNodesTitle, useProject } from "./project";
import { SampleRows } from "./SampleRows";
import "./project.css";

export default function NodePage() {
  const name = usePathParam("name");
  return <Named key={name} name={name} />;
}

function Named({ name }: { name: string }) {
  const crumbs = [{ label: useNodesTitle(), to: "/nodes" }];
  const [wording] = useQueryParam("wording");
  const input = { node: name, business: wording === "business" };
  return (
    <LoadedPage
      query={useApi("graph_explain", input, { placeholderData: keepPreviousData })}
      title={name}
      crumbs={crumbs}
    >
      {(explanation) => <Opened of={explanation} crumbs={crumbs} />}
    </LoadedPage>
  );
}

function Opened({ of, crumbs }: { of: Explanation; crumbs: Crumb[] }) {
  const { node } = of;
  const [tab, setTab] = useQueryParam("tab");
  const mayWrite = useMayWrite();
  const hasRows = useProject()?.kind === "dbt" && node.kind !== "exposure";
  return (
    <Page
      title={node.name}
      crumbs={crumbs}
      badges={<Badge>{sentence(node.kind)}</Badge>}
      description={node.description}
      actions={
        mayWrite &&
        hasRows && (
          <DialogButton icon={Pencil} dialog={(close) => <DescribeDialog of={of} onClose={close} />}>
            Edit descriptions
          </DialogButton>
        )
      }
    >
      <Facts
        of={{
          "Known as": node.label,
          File: node.path && <code>{node.path}</code>,
          Owners: node.owners?.join(", "),
          Tags: node.tags?.join(", "),
        }}
      />
      <Neighbours name={node.name} />
      <Tabs
        label="Node"
        selected={tab}
        onSelect={setTab}
        tabs={[
          { id: "story", label: "Story", content: <Story of={of} /> },
          { id: "columns", label: "Columns and lineage", content: <ColumnLineage of={of} /> },
          Boolean(node.text) && { id: "sql", label: "SQL", content: <Statement of={of} /> },
          hasRows && { id: "rows", label: "Sample rows", content: <SampleRows node={node.name} /> },
          { id: "impact", label: "Impact", content: <Impact node={node.name} /> },
        ]}
      />
    </Page>
  );
}

/** The node, with what it reads and what reads it. Going to one of those keeps the tab. */
function Neighbours({ name }: { name: string }) {
  const navigate = useNavigate();
  const graph = useApi("graph_get", {}).data;
  if (!graph) return null;
  const edges = graph.edges.filter(({ from, to }) => from === name || to === name);
  const names = new Set(edges.flatMap(({ from, to }) => [from, to]));
  if (names.size === 0) return null;
  return (
    <div className="near-graph">
      <ProjectGraph
        label="Its neighbours"
        view={{ nodes: graph.nodes.filter((node) => names.has(node.name)), edges }}
        selected={name}
        onSelect={(other) => navigate(nodePath(other) + location.search)}
      />
    </div>
  );
}

function Story({ of: { node, story } }: { of: Explanation }) {
  const [wording, setWording] = useQueryParam("wording");
  return (
    <>
      <Checkbox
        label="Use the glossary's business wording"
        checked={wording === "business"}
        onChange={(checked) => setWording(checked ? "business" : "")}
      />
      <StoryView story={story} />
      {node.sql && <AiExplanation node={node.name} />}
    </>
  );
}

function Statement({ of: { node } }: { of: Explanation }) {
  return (
    <>
      <Code label="SQL" language="sql" text={node.text ?? ""} />
      {node.sql && node.sql !== node.text && (
        <Disclosure summary="As it was read, with its template filled in">
          <Code label="Rendered SQL" language="sql" text={node.sql} />
        </Disclosure>
      )}
    </>
  );
}
