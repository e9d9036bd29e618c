import { Database, Plus } from "lucide-react";
import { useList } from "../api/hooks";
import { May } from "../session/session";
import { DialogButton } from "../ui/DialogButton";
import { ListTable } from "../ui/ListTable";
import { Page } from "../ui/Page";
import { Readiness } from "../ui/Readiness";
import { Empty } from "../ui/States";
import type { Column } from "../ui/Table";
import { DatasourceDialog } from "./DatasourceDialog";
import { type Datasource, dialectLabel, writersLabel } from "./datasource";

const columns: Column<Datasource>[] = [
  { title: "Name", cell: ({ name }) => name },
  { title: "Holds", minor: true, cell: ({ description }) => <span className="muted">{description}</span> },
  { title: "Kind", cell: dialectLabel },
  { title: "Who may write", minor: true, cell: writersLabel },
  { title: "State", cell: ({ not_ready }) => <Readiness problem={not_ready} /> },
];

export default function DatasourcesPage() {
  const datasources = useList("datasources_list", {});
  return (
    <Page
      title="Datasources"
      description="What a name in a pipeline means in this workspace."
      actions={
        <May to="datasources_create">
          <DialogButton variant="primary" icon={Plus} dialog={(close) => <DatasourceDialog onClose={close} />}>
            Register a datasource
          </DialogButton>
        </May>
      }
    >
      <ListTable
        label="Datasources"
        list={datasources}
        columns={columns}
        keyOf={({ name }) => name}
        linkOf={({ name }) => `/datasources/${name}`}
        empty={
          <Empty icon={Database} title="No datasources yet">
            An admin registers a database, a file or a lake under a name that pipelines can use.
          </Empty>
        }
      />
    </Page>
  );
}
