import { useState } from "react";
import { useApi } from "../api/hooks";
import { Graph, type GraphNode } from "../graph/Graph";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Empty, Loaded } from "../ui/States";
import { Table, Titled } from "../ui/Table";
import { shortName } from "./nodeName";
import type { Explanation } from "./types";

interface ColumnId {
  node: string;
  column: string;
}

interface Props {
  of: Explanation;
  /** Which graph holds the node. A past version is in neither, so only its columns' own sources are known. */
  graph?: "releases" | "drafts" | "none";
}

/** A node's columns: how each is made and from what. One of them can be traced through the whole graph. */
export function ColumnLineage({ of: { node, columns, story }, graph = "releases" }: Props) {
  const [chosen, choose] = useState<string>();
  const told = new Map(story.columns?.map((column) => [column.name, column]));
  const traced = columns.find(({ name }) => name === chosen)?.name;
  const trace = ({ name }: { name: string }) => (
    <Button
      variant="quiet"
      aria-label={`Trace ${name}`}
      aria-pressed={name === traced}
      onClick={() => choose(name === traced ? undefined : name)}
    >
      Trace
    </Button>
  );
  return (
    <div className="stack">
      {traced && <Trace node={node.name} column={traced} drafts={graph === "drafts"} />}
      <Table
        label="Columns"
        rows={columns}
        keyOf={({ name }) => name}
        empty={<Empty title="No columns are known" />}
        columns={[
          {
            title: "Column",
            cell: ({ name, description }) => (
              <Titled
                title={name === "*" ? "others" : <code>{name}</code>}
                note={description ?? told.get(name)?.definition}
              />
            ),
          },
          { title: "How it is made", minor: true, cell: ({ name }) => told.get(name)?.how },
          { title: "From", cell: Sources },
          ...(graph === "none" ? [] : [{ title: "Lineage", align: "right" as const, cell: trace }]),
        ]}
      />
    </div>
  );
}

function Sources({ from = [], unknown }: Explanation["columns"][number]) {
  return (
    <>
      <code className="muted">{from.map(({ node, column }) => `${shortName(node)}.${column}`).join(", ")}</code>{" "}
      {unknown && <Badge tone="warn">not fully known</Badge>}
    </>
  );
}

const idOf = ({ node, column }: ColumnId) => JSON.stringify([node, column]);

function Trace({ node, column, drafts }: ColumnId & { drafts: boolean }) {
  const lineage = useApi("graph_lineage", { node, column, drafts });
  return (
    <Loaded query={lineage}>
      {({ upstream, downstream, unknown }) => {
        const links = [...upstream, ...downstream];
        const unsure = new Set(unknown.map(idOf));
        const cardOf = (end: ColumnId): GraphNode => ({
          id: idOf(end),
          title: end.column,
          subtitle: shortName(end.node),
          faded: unsure.has(idOf(end)),
        });
        const ends = new Map(
          [{ node, column }, ...links.flatMap(({ from, to }) => [from, to])].map((end) => [idOf(end), cardOf(end)]),
        );
        const edges = links.map(({ from, to }) => ({ from: idOf(from), to: idOf(to) }));
        return (
          <Graph
            label={`Lineage of ${column}`}
            nodes={[...ends.values()]}
            edges={edges}
            selected={idOf({ node, column })}
          />
        );
      }}
    </Loaded>
  );
}
