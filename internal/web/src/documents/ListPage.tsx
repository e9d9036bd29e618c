import { useList } from "../api/hooks";
import { Status } from "../ui/Badge";
import { Page } from "../ui/Page";
import { Empty, Loaded } from "../ui/States";
import { More, Table } from "../ui/Table";

export default function ListPage() {
  const pipelines = useList("pipelines_list", {});
  return (
    <Page title="Pipelines">
      <Loaded query={pipelines}>
        {(rows) => (
          <Table
            label="Pipelines"
            rows={rows}
            keyOf={(row) => row.hash}
            empty={<Empty title="No pipelines yet" />}
            columns={[
              { title: "Name", cell: (row) => row.id },
              { title: "State", cell: (row) => <Status of={row.state} /> },
            ]}
          />
        )}
      </Loaded>
      <More of={pipelines} />
    </Page>
  );
}
