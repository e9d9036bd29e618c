import { useMemo } from "react";
import { useQueryParam } from "../shell/routing";
import { SelectFilter } from "./Filters";

const periods = [
  { value: "", label: "Any time" },
  { value: "1h", label: "The last hour" },
  { value: "24h", label: "The last 24 hours" },
  { value: "168h", label: "The last 7 days" },
  { value: "720h", label: "The last 30 days" },
];

export function PeriodFilter() {
  return <SelectFilter label="When" param="within" options={periods} />;
}

/** When the period of PeriodFilter began, as of choosing it, so that paging sees one list. */
export function useSince(): string | undefined {
  const hours = Number(/^(\d{1,5})h$/.exec(useQueryParam("within")[0])?.[1]);
  return useMemo(() => (hours ? new Date(Date.now() - hours * 3_600_000).toISOString() : undefined), [hours]);
}
