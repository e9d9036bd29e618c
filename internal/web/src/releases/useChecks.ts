import { useQuery } from "@tanstack/react-query";
import { call } from "../api/client";
import { once } from "../api/hooks";
import type { CheckResult } from "../execution/CheckList";
import { useMay } from "../session/session";
import type { Change } from "./changes";

/** A release is closed when it was rejected, or its bodies have changed. */
export type Stage = "pending" | "released" | "closed";

/** A pipeline may have checks, a script has tests, and a dashboard's checks are its tiles. */
function isChecked({ after: { definition } }: Change): boolean {
  return "checks" in definition || "tests" in definition || "tiles" in definition;
}

async function observe(
  { family, id, after: { version } }: Change,
  released: boolean,
  signal: AbortSignal,
): Promise<CheckResult[]> {
  if (released) return (await call(`${family.prefix}s_get_version`, { id, version }, signal)).checks ?? [];
  // Only the gate opens a dashboard as its checkWith says.
  if (family.prefix === "dashboard") return [];
  return (
    await call(family.prefix === "pipeline" ? "pipelines_run_checks" : "templates_run_tests", { id, version }, signal)
  ).checks;
}

/** What the checks of a release observed. While it is pending they are run now, for whoever may. */
export function useChecks(changes: Change[], stage: Stage) {
  const checked = changes.filter(isChecked);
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
