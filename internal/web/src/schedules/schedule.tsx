import type { Output } from "../api/client";
import { Badge } from "../ui/Badge";
import { conditionOf, Readiness } from "../ui/Readiness";

export type Schedule = Output<"schedules_get">;
export type Backfill = Output<"backfills_get">;
export type Window = NonNullable<Schedule["status"]["runs"]>[number];

/** Their controller changes schedules and backfills, so their pages keep reading them. */
export const live = { refetchInterval: 2000 };

export function ScheduleState({ of: { suspend, status } }: { of: Schedule }) {
  const problem = conditionOf(status, "Reconciling");
  if (conditionOf(status, "Stalled")) return <Badge tone="bad">Blocked</Badge>;
  if (suspend) return <Badge>Suspended</Badge>;
  return problem ? <Readiness problem={problem} /> : <Badge tone="good">Active</Badge>;
}

/** The next tick that will start a run, as things stand. */
export function nextTick({ suspend, status }: Schedule): string | undefined {
  return suspend || conditionOf(status, "Stalled") ? undefined : status.next?.[0];
}

/** A moment as the clocks of a zone show it. */
export function clock(at: string, timeZone = "UTC"): string {
  return new Date(at).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone });
}
