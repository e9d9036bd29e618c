import { KeyRound, Plus } from "lucide-react";
import type { Item } from "../api/client";
import { useList } from "../api/hooks";
import { ActionButton } from "../ui/ActionButton";
import { Actor } from "../ui/Actor";
import { Badge } from "../ui/Badge";
import { DialogButton } from "../ui/DialogButton";
import { number, sentence } from "../ui/format";
import { ListTable } from "../ui/ListTable";
import { Page } from "../ui/Page";
import { Empty } from "../ui/States";
import type { Column } from "../ui/Table";
import { Time } from "../ui/Time";
import { hasRole, isKind, kinds } from "./kinds";
import { NewKeyDialog } from "./NewKeyDialog";

type Key = Item<"keys_list">;

const columns: Column<Key>[] = [
  { title: "Name", cell: (key) => <strong title={`dpk_${key.id}`}>{key.name}</strong> },
  { title: "For", cell: ({ kind }) => (isKind(kind) ? kinds[kind].label : kind) },
  { title: "Reaches", minor: true, cell: (key) => reach(key).join(" · ") },
  {
    title: "Made",
    minor: true,
    cell: (key) => (
      <span className="muted">
        <Time at={key.created_at} /> by <Actor user={key.created_by} />
      </span>
    ),
  },
  { title: "Expires", minor: true, cell: (key) => <Expires at={key.expires_at} /> },
  {
    title: "Actions",
    align: "right",
    cell: ({ name }) => (
      <ActionButton operation="keys_revoke" input={{ name }} verb="Revoke" what={name} danger>
        Whatever uses it is refused from its next request. This cannot be undone.
      </ActionButton>
    ),
  },
];

export default function KeysPage() {
  const keys = useList("keys_list", {});
  return (
    <Page
      title="Keys"
      description="A key is an identity of its own, for an agent, a program or another site."
      actions={
        <DialogButton variant="primary" icon={Plus} dialog={(close) => <NewKeyDialog onClose={close} />}>
          New key
        </DialogButton>
      }
    >
      <ListTable
        label="Keys"
        list={keys}
        columns={columns}
        keyOf={(key) => key.id}
        empty={
          <Empty icon={KeyRound} title="No keys yet">
            Make one for an agent, and it can start drafting pipelines.
          </Empty>
        }
      />
    </Page>
  );
}

function reach(key: Key): string[] {
  return [
    ...(hasRole(key.kind) ? [sentence(key.role)] : []),
    ...(key.paths ?? []),
    ...(key.dashboards ?? []),
    ...(key.datasources ? [`only ${key.datasources.join(", ")}`] : []),
    ...Object.entries(key.attributes ?? {}).map(([name, value]) => `${name}=${value}`),
    ...(key.requests_per_second ? [`${number(key.requests_per_second)} a second`] : []),
  ];
}

function Expires({ at }: { at?: string }) {
  if (!at) return <span className="muted">Never</span>;
  return new Date(at) < new Date() ? <Badge tone="warn">Expired</Badge> : <Time at={at} />;
}
