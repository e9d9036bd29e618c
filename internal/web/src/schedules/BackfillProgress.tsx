import { count, number } from "../ui/format";
import type { Backfill } from "./schedule";
import "./schedules.css";

export function BackfillProgress({ status: { windows, succeeded, failed } }: Pick<Backfill, "status">) {
  const share = (part: number) => ({ width: `${(100 * part) / Math.max(windows, 1)}%` });
  return (
    <div className="stack tight">
      <span className="small">
        {number(succeeded)} of {count(windows, "window")} succeeded{failed > 0 && `, ${number(failed)} failed`}
      </span>
      <span className="backfill-bar">
        <span data-tone="good" style={share(succeeded)} />
        <span data-tone="bad" style={share(failed)} />
      </span>
    </div>
  );
}
