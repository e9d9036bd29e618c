import { Link } from "react-router";
import type { Run } from "../execution/useRun";
import { Actor } from "../ui/Actor";
import { Badge } from "../ui/Badge";
import { duration, sentence } from "../ui/format";

/** A schedule's runs are in this name, and then its own. */
export const scheduleUser = "system:datapipelines:schedule:";

export function nameOf({ pipeline, kind }: Run): string {
  return pipeline?.id ?? sentence(kind);
}

export function took({ started_at, finished_at }: Run): string | undefined {
  return started_at && finished_at && duration(Date.parse(finished_at) - Date.parse(started_at));
}

/** Which body ran, and whether for real. */
export function Variant({ run: { pipeline, draft, rehearsal } }: { run: Run }) {
  return (
    <>
      {draft ? <Badge tone="warn">Draft</Badge> : pipeline?.version && <Badge>v{pipeline.version}</Badge>}{" "}
      {rehearsal && <Badge tone="accent">Rehearsal</Badge>}
    </>
  );
}

export function Starter({ run: { requested_by } }: { run: Run }) {
  if (!requested_by.startsWith(scheduleUser)) return <Actor user={requested_by} />;
  const name = requested_by.slice(scheduleUser.length);
  return <Link to={`/schedules/${name}`}>Schedule {name}</Link>;
}
