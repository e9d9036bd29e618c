import { Link } from "react-router";
import { Badge, Status } from "../ui/Badge";
import { type Column, Table, Titled } from "../ui/Table";
import { Time } from "../ui/Time";
import { clock, type Window } from "./schedule";

/** The windows that a schedule or a backfill keeps in its status. */
export function WindowTable({ windows, timeZone }: { windows: Window[]; timeZone?: string }) {
  const columns: Column<Window>[] = [
    {
      title: `Window, in ${timeZone ?? "UTC"}`,
      cell: ({ interval_start, interval_end, execution, error }) => {
        const range = `${clock(interval_start, timeZone)} to ${clock(interval_end, timeZone)}`;
        return (
          <Titled title={execution ? <Link to={`/runs/${execution}`}>{range}</Link> : range} note={error?.message} />
        );
      },
    },
    {
      title: "State",
      cell: ({ state, attempt = 1 }) => (
        <>
          <Status of={state} /> {attempt > 1 && <Badge>Attempt {attempt}</Badge>}
        </>
      ),
    },
    { title: "Ended", minor: true, cell: ({ finished_at }) => <Time at={finished_at} /> },
  ];
  return <Table label="Windows" rows={windows} columns={columns} keyOf={(row) => row.execution ?? row.interval_end} />;
}
