import { Pencil, PlugZap } from "lucide-react";
import { useNavigate } from "react-router";
import { useAction, useApi } from "../api/hooks";
import { May, useMay } from "../session/session";
import { usePathParam, useQueryParam } from "../shell/routing";
import { ActionButton } from "../ui/ActionButton";
import { Button } from "../ui/Button";
import { DialogButton } from "../ui/DialogButton";
import { Facts, Page } from "../ui/Page";
import { Readiness } from "../ui/Readiness";
import { ErrorNotice, Loaded, Notice } from "../ui/States";
import { Tabs } from "../ui/Tabs";
import { DatasourceDialog } from "./DatasourceDialog";
import { type Datasource, dialectLabel, writersLabel } from "./datasource";
import { LearnedFacts } from "./LearnedFacts";
import { TableBrowser } from "./TableBrowser";

export default function DatasourcePage() {
  const name = usePathParam("name");
  const query = useApi(
    "datasources_get",
    { name },
    { refetchInterval: ({ state }) => (state.data?.not_ready ? 1000 : false) },
  );
  const test = useAction("datasources_test");
  const datasource = query.data;
  return (
    <Page
      title={name}
      crumbs={[{ label: "Datasources", to: "/datasources" }]}
      badges={datasource && <Readiness problem={datasource.not_ready} />}
      description={datasource?.description}
      actions={
        datasource && (
          <>
            <May to="datasources_test">
              <Button icon={PlugZap} busy={test.isPending} onClick={() => test.mutate({ datasource: name })}>
                Test
              </Button>
            </May>
            <Administration datasource={datasource} />
          </>
        )
      }
    >
      <ErrorNotice error={test.error} />
      {test.data && (
        <Notice tone="good" title="It answers">
          {test.data.server_version}
        </Notice>
      )}
      <Loaded query={query}>{(loaded) => <Contents datasource={loaded} />}</Loaded>
    </Page>
  );
}

function Administration({ datasource }: { datasource: Datasource }) {
  const navigate = useNavigate();
  const { name } = datasource;
  return (
    <May to="datasources_update">
      <DialogButton icon={Pencil} dialog={(close) => <DatasourceDialog datasource={datasource} onClose={close} />}>
        Edit
      </DialogButton>
      <ActionButton
        operation="datasources_delete"
        input={{ name }}
        verb="Delete"
        what={name}
        danger
        onDone={() => navigate("/datasources")}
      >
        Only its name goes: its data and its Secret stay. One that a pipeline uses cannot be deleted.
      </ActionButton>
    </May>
  );
}

function Contents({ datasource }: { datasource: Datasource }) {
  const may = useMay();
  const [tab, setTab] = useQueryParam("tab");
  const { name, not_ready, url_secret_ref: secret } = datasource;
  return (
    <>
      {not_ready && <Notice tone="warn">{not_ready}</Notice>}
      <Facts
        of={{
          Kind: dialectLabel(datasource),
          Path: datasource.path,
          Secret: secret && `${secret.name}, key ${secret.key}`,
          "Who may write": writersLabel(datasource),
          "Statement timeout": datasource.statement_timeout,
          "Runs at once": datasource.max_concurrency,
        }}
      />
      <Tabs
        label="Datasource"
        selected={tab}
        onSelect={setTab}
        tabs={[
          may("datasources_get_tables") &&
            !not_ready && { id: "tables", label: "Tables", content: <TableBrowser of={datasource} /> },
          may("semantics_list") && { id: "facts", label: "Learned facts", content: <LearnedFacts datasource={name} /> },
        ]}
      />
    </>
  );
}
