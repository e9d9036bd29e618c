import { SearchX } from "lucide-react";
import { useApi, useList } from "../api/hooks";
import { useQueryParam } from "../shell/routing";
import { Filters, TextFilter } from "../ui/Filters";
import { sentence } from "../ui/format";
import { Page } from "../ui/Page";
import { Empty, Loaded } from "../ui/States";
import { type Column, More, Table, Titled } from "../ui/Table";
import { nodePath, useNodesTitle } from "./project";

interface Row {
  node: string;
  column?: string;
  kind: string;
  description?: string;
}

const nameOf = ({ node, column }: Row) => (column ? `${node}.${column}` : node);

const columns: Column<Row>[] = [
  {
    title: "Name",
    cell: (row) => <Titled title={nameOf(row)} note={<span className="clamp">{row.description}</span>} />,
  },
  { title: "Kind", cell: ({ kind, column }) => (column ? "Column" : sentence(kind)) },
];

export default function NodesPage() {
  const [q] = useQueryParam("q");
  return (
    <Page title={useNodesTitle()}>
      <Filters>
        <TextFilter label="Search" param="q" placeholder="A name, a column or a word" />
      </Filters>
      {q ? <Found q={q} /> : <All />}
    </Page>
  );
}

function All() {
  return (
    <Loaded query={useApi("graph_get", {})}>
      {({ nodes }) => <NodeTable rows={nodes.map(({ name, ...rest }) => ({ ...rest, node: name }))} />}
    </Loaded>
  );
}

function Found({ q }: { q: string }) {
  const hits = useList("graph_search", { q });
  return (
    <>
      <Loaded query={hits}>{(rows) => <NodeTable rows={rows} />}</Loaded>
      <More of={hits} />
    </>
  );
}

function NodeTable({ rows }: { rows: Row[] }) {
  const linkOf = ({ node, column }: Row) => nodePath(node) + (column ? "?tab=columns" : "");
  return (
    <Table
      label="Nodes"
      rows={rows}
      columns={columns}
      keyOf={nameOf}
      linkOf={linkOf}
      empty={<Empty icon={SearchX} title="Nothing matches" />}
    />
  );
}
