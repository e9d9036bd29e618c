import type { Output } from "../api/client";
import { conditionOf } from "../ui/Readiness";

export type Endpoint = Output<"endpoints_get">;

export function problemOf({ status }: Endpoint): string | undefined {
  return conditionOf(status, "Ready", "False");
}
