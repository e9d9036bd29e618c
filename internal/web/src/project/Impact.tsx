import { Link } from "react-router";
import { useApi } from "../api/hooks";
import { Empty, Loaded } from "../ui/States";
import { Table } from "../ui/Table";
import { nodePath } from "./project";

/** What a change to a node could reach, and which of their columns are made from it. */
export function Impact({ node }: { node: string }) {
  return (
    <Loaded query={useApi("graph_impact", { node })}>
      {({ nodes, consumers, columns, owners }) => {
        const made = Map.groupBy(columns, (column) => column.node);
        return (
          <>
            <Table
              label="What it reaches"
              rows={[...new Set([...nodes, ...consumers])]}
              keyOf={(name) => name}
              empty={<Empty title="Nothing reads it" />}
              columns={[
                { title: "Reaches", cell: (name) => <Link to={nodePath(name)}>{name}</Link> },
                {
                  title: "Columns made from it",
                  cell: (name) => (
                    <code className="muted">
                      {made
                        .get(name)
                        ?.map(({ column }) => column)
                        .join(", ")}
                    </code>
                  ),
                },
              ]}
            />
            {owners.length > 0 && <p className="muted">Who should know: {owners.join(", ")}</p>}
          </>
        );
      }}
    </Loaded>
  );
}
