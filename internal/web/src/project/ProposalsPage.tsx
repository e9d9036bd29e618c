import { GitPullRequest } from "lucide-react";
import type { Item } from "../api/client";
import { useList } from "../api/hooks";
import { useQueryParam } from "../shell/routing";
import { Status } from "../ui/Badge";
import { Filters, SelectFilter } from "../ui/Filters";
import { sentence } from "../ui/format";
import { ListTable } from "../ui/ListTable";
import { Page } from "../ui/Page";
import { Empty } from "../ui/States";
import { type Column, Titled } from "../ui/Table";
import { Time } from "../ui/Time";

const statuses = ["pending", "accepted", "rejected", "superseded"].map((value) => ({ value, label: sentence(value) }));

const columns: Column<Item<"proposals_list">>[] = [
  { title: "Proposal", cell: ({ title, paths }) => <Titled title={title} note={paths.join(", ")} /> },
  { title: "By", minor: true, cell: ({ author }) => author },
  { title: "When", minor: true, cell: ({ created_at }) => <Time at={created_at} /> },
  { title: "Status", cell: ({ status }) => <Status of={status.toUpperCase()} /> },
];

export default function ProposalsPage() {
  const [status] = useQueryParam("status");
  const proposals = useList("proposals_list", { status }, { refetchInterval: 2000 });
  const none = (
    <Empty icon={GitPullRequest} title={status ? `No proposal is ${status}` : "No proposals yet"}>
      An agent that works through <code>dp mcp</code> changes no file. It proposes, and you decide here.
    </Empty>
  );
  return (
    <Page title="Proposals">
      <Filters>
        <SelectFilter label="Status" param="status" options={[{ value: "", label: "Any" }, ...statuses]} />
      </Filters>
      <ListTable
        label="Proposals"
        list={proposals}
        columns={columns}
        keyOf={({ id }) => id}
        linkOf={({ id }) => `/proposals/${id}`}
        empty={none}
      />
    </Page>
  );
}
