import { Pencil } from "lucide-react";
import { useNavigate } from "react-router";
import { useApi } from "../api/hooks";
import { PinLink } from "../documents/PinLink";
import { RunList } from "../runs/RunList";
import { May } from "../session/session";
import { usePathParam } from "../shell/routing";
import { ActionButton } from "../ui/ActionButton";
import { DialogButton } from "../ui/DialogButton";
import { Facts, LoadedPage, Page, Section } from "../ui/Page";
import { Readiness } from "../ui/Readiness";
import { Notice } from "../ui/States";
import { EndpointDialog } from "./EndpointDialog";
import { type Endpoint, problemOf } from "./endpoint";
import { ParameterTable } from "./ParameterTable";
import { SampleCall } from "./SampleCall";

const crumbs = [{ label: "Endpoints", to: "/endpoints" }];

export default function EndpointPage() {
  const name = usePathParam("name");
  return (
    <LoadedPage query={useApi("endpoints_get", { name })} title={name} crumbs={crumbs}>
      {(endpoint) => <Opened endpoint={endpoint} />}
    </LoadedPage>
  );
}

function Opened({ endpoint }: { endpoint: Endpoint }) {
  const { name, pipeline, status, parameters, sample } = endpoint;
  const problem = problemOf(endpoint);
  return (
    <Page
      title={name}
      crumbs={crumbs}
      badges={<Readiness problem={problem} />}
      description={endpoint.description}
      actions={<Actions endpoint={endpoint} />}
    >
      {problem && <Notice tone="warn">{problem}</Notice>}
      <Facts
        of={{
          Path: <code>GET /api{endpoint.path}</code>,
          "Answered by": <PinLink kind="Pipeline" id={pipeline?.id} version={status.version} />,
          Follows: !pipeline?.version && "the current release",
          Timeout: endpoint.timeout,
          "Keeps an answer for": endpoint.cache,
          "Other sites": endpoint.cors?.origins?.join(", "),
          "Agents' tool": status.tool && <code>{status.tool}</code>,
        }}
      />
      {sample && <SampleCall endpoint={endpoint} sample={sample} />}
      {parameters && (
        <Section title="Parameters">
          <ParameterTable parameters={parameters} path={endpoint.path} />
        </Section>
      )}
      <Section title="Latest calls of its pipeline">
        <RunList filter={{ kind: "endpoint", pipeline_id: pipeline?.id, limit: 10 }} none="No one has called it yet" />
      </Section>
    </Page>
  );
}

function Actions({ endpoint }: { endpoint: Endpoint }) {
  const navigate = useNavigate();
  const { name } = endpoint;
  return (
    <May to="endpoints_update">
      <ActionButton
        operation="endpoints_delete"
        input={{ name }}
        verb="Delete"
        what={name}
        danger
        onDone={() => navigate("/endpoints")}
      >
        Its callers get 404 from then on. The history of their calls stays.
      </ActionButton>
      <DialogButton icon={Pencil} dialog={(close) => <EndpointDialog endpoint={endpoint} onClose={close} />}>
        Edit
      </DialogButton>
    </May>
  );
}
