import { CircleCheck, CircleX, TriangleAlert } from "lucide-react";
import type { Output } from "../api/client";
import "./CheckList.css";

export type CheckResult = Output<"pipelines_run_checks">["checks"][number];

const looks = {
  pass: { Icon: CircleCheck, tone: "good", word: "Passed" },
  fail: { Icon: CircleX, tone: "bad", word: "Failed" },
  error: { Icon: TriangleAlert, tone: "warn", word: "Could not run" },
};

/** What checks, or a script's tests, observed. */
export function CheckList({ checks }: { checks: CheckResult[] }) {
  return (
    <ul className="checks">
      {checks.map(({ id, verdict, observed, error }) => {
        const { Icon, tone, word } = looks[verdict as keyof typeof looks];
        return (
          <li key={id} data-tone={tone}>
            <Icon role="img" aria-label={word} />
            <div className="grow">
              {id}
              <p className="muted small">{error?.message ?? (observed && `Observed ${observed}`)}</p>
            </div>
          </li>
        );
      })}
    </ul>
  );
}
