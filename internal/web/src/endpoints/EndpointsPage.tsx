import { useMutation } from "@tanstack/react-query";
import { Download, Globe, Plus } from "lucide-react";
import { download } from "../api/client";
import { useList } from "../api/hooks";
import { May } from "../session/session";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { DialogButton } from "../ui/DialogButton";
import { ListTable } from "../ui/ListTable";
import { Page } from "../ui/Page";
import { Readiness } from "../ui/Readiness";
import { Empty, ErrorNotice } from "../ui/States";
import { type Column, Titled } from "../ui/Table";
import { EndpointDialog } from "./EndpointDialog";
import { type Endpoint, problemOf } from "./endpoint";

const columns: Column<Endpoint>[] = [
  {
    title: "Path",
    cell: ({ path, name, description }) => <Titled title={<code>/api{path}</code>} note={description ?? name} />,
  },
  {
    title: "Answered by",
    minor: true,
    cell: ({ pipeline, status, tool }) => (
      <>
        {pipeline?.id} {status.version && <Badge>v{status.version}</Badge>}{" "}
        {tool && <Badge tone="accent">Agents' tool</Badge>}
      </>
    ),
  },
  { title: "State", cell: (endpoint) => <Readiness problem={problemOf(endpoint)} /> },
];

export default function EndpointsPage() {
  const endpoints = useList("endpoints_list", {});
  const describe = useMutation({ mutationFn: () => download("endpoints_openapi", {}, "openapi.json") });
  return (
    <Page
      title="Endpoints"
      description="An endpoint publishes a released, read-only pipeline as an HTTP GET."
      actions={
        <>
          <Button variant="quiet" icon={Download} busy={describe.isPending} onClick={() => describe.mutate()}>
            OpenAPI
          </Button>
          <May to="endpoints_create">
            <DialogButton variant="primary" icon={Plus} dialog={(close) => <EndpointDialog onClose={close} />}>
              New endpoint
            </DialogButton>
          </May>
        </>
      }
    >
      <ErrorNotice error={describe.error} />
      <ListTable
        label="Endpoints"
        list={endpoints}
        columns={columns}
        keyOf={({ name }) => name}
        linkOf={({ name }) => `/endpoints/${name}`}
        empty={<Empty icon={Globe} title="No endpoints yet" />}
      />
    </Page>
  );
}
