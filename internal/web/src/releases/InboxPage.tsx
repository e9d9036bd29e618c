import { Inbox } from "lucide-react";
import { useList } from "../api/hooks";
import { familyOf } from "../documents/families";
import { useQueryParam } from "../shell/routing";
import { Actor } from "../ui/Actor";
import { Status } from "../ui/Badge";
import { count } from "../ui/format";
import { Page } from "../ui/Page";
import { Empty, Loaded } from "../ui/States";
import { More, Table, Titled } from "../ui/Table";
import { Tabs } from "../ui/Tabs";
import { Time } from "../ui/Time";
import type { ReleaseRequest } from "./requests";

export default function InboxPage() {
  const [tab, setTab] = useQueryParam("tab");
  return (
    <Page title="Releases" description="Authors and agents ask here for their drafts to go live.">
      <Tabs
        label="Requests"
        selected={tab}
        onSelect={setTab}
        tabs={[
          { id: "open", label: "Waiting", content: <Requests phase="OPEN" none="Nothing waits for a release" /> },
          { id: "all", label: "All", content: <Requests none="No one has asked for a release yet" /> },
        ]}
      />
    </Page>
  );
}

function Requests({ phase, none }: { phase?: string; none: string }) {
  const requests = useList("release_requests_list", { phase }, { refetchInterval: 15_000 });
  return (
    <>
      <Loaded query={requests}>
        {(rows) => (
          <Table
            label="Requests"
            rows={rows}
            keyOf={({ name }) => name}
            linkOf={({ name }) => `/releases/${name}`}
            empty={<Empty icon={Inbox} title={none} />}
            columns={[
              {
                title: "Draft",
                cell: (request) => (
                  <Titled title={`${request.draft?.id} v${request.draft?.version}`} note={extentOf(request)} />
                ),
              },
              { title: "Note", minor: true, cell: ({ note }) => <span className="clamp">{note}</span> },
              {
                title: "From",
                minor: true,
                cell: ({ requested_by: by }) => <Actor user={by.user} surface={by.surface} />,
              },
              { title: "Asked", minor: true, cell: ({ requested_by: by }) => <Time at={by.time} /> },
              { title: "Status", cell: (request) => <Status of={request.phase} /> },
            ]}
          />
        )}
      </Loaded>
      <More of={requests} />
    </>
  );
}

function extentOf({ draft, members }: ReleaseRequest): string {
  const { noun } = familyOf(draft?.kind);
  return members ? `${noun}, with ${count(members.length, "draft")} that it pins` : noun;
}
