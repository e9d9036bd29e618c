import { useList } from "../api/hooks";
import { Status } from "../ui/Badge";
import { Section } from "../ui/Page";
import { ErrorNotice } from "../ui/States";
import { type Column, More, Table, Titled } from "../ui/Table";
import { BackfillProgress } from "./BackfillProgress";
import { type Backfill, live } from "./schedule";

const columns: Column<Backfill>[] = [
  { title: "Pipeline", cell: ({ pipeline, from, to }) => <Titled title={pipeline?.id} note={`${from} to ${to}`} /> },
  { title: "Progress", minor: true, cell: ({ status }) => <BackfillProgress status={status} /> },
  { title: "State", cell: ({ status }) => <Status of={status.phase ?? "PENDING"} /> },
];

/** The workspace's backfills, or nothing while it has none. */
export function BackfillList() {
  const backfills = useList("backfills_list", {}, live);
  if (!backfills.data?.length) return <ErrorNotice error={backfills.error} />;
  return (
    <Section title="Backfills">
      <Table
        label="Backfills"
        rows={backfills.data}
        columns={columns}
        keyOf={({ name }) => name}
        linkOf={({ name }) => `/backfills/${name}`}
      />
      <More of={backfills} />
    </Section>
  );
}
