import { useQuery } from "@tanstack/react-query";
import { call } from "../api/client";
import { once } from "../api/hooks";
import type { CheckResult } from "../execution/CheckList";
import { useMay } from "../session/session";
import type { Change } from "./changes";

/** A release is closed when it was rejected, or its bodies have changed. */
export type Stage = "pending" | "released" | "closed";

/** The operation that runs a body's checks, or its tests, if it has any. */
function checkerOf({ after: { definition } }: Change) {
  if ("checks" in definition) return "pipelines_run_checks";
  return "tests" in definition ? "templates_run_tests" : undefined;
}

async function observe(change: Change, released: boolean, signal: AbortSignal): Promise<CheckResult[]> {
  const operation = released ? (`${change.family.prefix}s_get_version` as const) : checkerOf(change);
  return (operation && (await call(operation, { id: change.id, version: change.after.version }, signal)).checks) ?? [];
}

/** What the checks of a release observed. While it is pending they are run now, for whoever may. */
export function useChecks(changes: Change[], stage: Stage) {
  const checked = changes.filter(checkerOf);
  const mayRun = useMay()("pipelines_run_checks");
  const released = stage === "released";
  const query = useQuery({
    queryKey: ["checks", changes.map(({ after }) => after.hash), released],
    queryFn: async ({ signal }) => {
      const observed = checked.map(async (change) => {
        const checks = await observe(change, released, signal);
        return checked.length > 1 ? checks.map((check) => ({ ...check, id: `${change.id}: ${check.id}` })) : checks;
      });
      return (await Promise.all(observed)).flat();
    },
    enabled: released || (stage === "pending" && mayRun),
    ...once,
    gcTime: 0,
  });
  return { query, any: checked.length > 0, failed: query.data?.some(({ verdict }) => verdict !== "pass") ?? false };
}

export type Checks = ReturnType<typeof useChecks>;
