import { Activity } from "lucide-react";
import type { Input } from "../api/client";
import { useList } from "../api/hooks";
import type { Run } from "../execution/useRun";
import { Status } from "../ui/Badge";
import { ListTable } from "../ui/ListTable";
import { Empty } from "../ui/States";
import { type Column, Titled } from "../ui/Table";
import { Time } from "../ui/Time";
import { nameOf, Starter, took, Variant } from "./run";

const columns: Column<Run>[] = [
  {
    title: "Pipeline",
    cell: (run) => (
      <Titled
        title={
          <>
            {nameOf(run)} <Variant run={run} />
          </>
        }
        note={run.error && <span className="clamp">{run.error.message}</span>}
      />
    ),
  },
  { title: "Status", cell: ({ phase = "PENDING" }) => <Status of={phase} /> },
  { title: "Started by", minor: true, cell: (run) => <Starter run={run} /> },
  { title: "When", cell: ({ created_at }) => <Time at={created_at} /> },
  { title: "Took", minor: true, align: "right", cell: took },
];

/** The runs that pass a filter, newest first. New ones appear by themselves. */
export function RunList({ filter, none }: { filter: Input<"executions_list">; none: string }) {
  const runs = useList("executions_list", filter, { refetchInterval: 3000 });
  return (
    <ListTable
      label="Runs"
      list={runs}
      columns={columns}
      keyOf={({ id }) => id}
      linkOf={({ id }) => `/runs/${id}`}
      empty={<Empty icon={Activity} title={none} />}
    />
  );
}
