import { Badge } from "./Badge";

/** Whether an object can be used. Its problem, if it has one, is on hover. */
export function Readiness({ problem }: { problem: string | undefined }) {
  return (
    <span title={problem}>
      <Badge tone={problem ? "warn" : "good"}>{problem ? "Not ready" : "Ready"}</Badge>
    </span>
  );
}

interface Conditioned {
  conditions?: { type: string; status: string; message: string }[];
}

/** The message of a status's condition, if it stands so. */
export function conditionOf({ conditions }: Conditioned, type: string, stands = "True"): string | undefined {
  return conditions?.find((condition) => condition.type === type && condition.status === stands)?.message;
}
