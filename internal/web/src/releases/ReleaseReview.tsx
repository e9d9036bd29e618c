import { lazy, type ReactNode, Suspense } from "react";
import { Code } from "../code/Code";
import { Diff } from "../code/Diff";
import { PinLink } from "../documents/PinLink";
import { specText } from "../documents/spec";
import { pageOfNode } from "../explain/pageOfNode";
import { Reach, ReviewView } from "../explain/ReviewView";
import type { Review } from "../explain/types";
import { useMay } from "../session/session";
import { Section } from "../ui/Page";
import { Loading } from "../ui/States";
import { ChecksCard } from "./ChecksCard";
import type { Change } from "./changes";
import { hasRows, RowDifference } from "./RowDifference";
import { type Checks, type Stage, useChecks } from "./useChecks";
import "./ReleaseReview.css";

const DashboardView = lazy(() => import("../dashboards/DashboardView"));

interface Props {
  /** The draft, and then the drafts that go live with it. */
  changes: [Change, ...Change[]];
  stage: Stage;
  /** The change of meaning. Of a release that is no longer pending there are only its lines. */
  review?: Review;
  lines?: string[];
  /** What comes first: the request's note, and how it stands. */
  children?: ReactNode;
  decision: (checks: Checks) => ReactNode;
}

/** All that a person reads before a release, with the decision beside it. */
export function ReleaseReview({ changes, stage, review, lines, children, decision }: Props) {
  const [root] = changes;
  const checks = useChecks(changes, stage);
  const mayRehearse = useMay()("execution.run_drafts");
  return (
    <div className="with-aside">
      <div className="stack loose">
        {children && <div className="stack">{children}</div>}
        {(review || lines) && (
          <Section title="What changes">
            {review ? (
              <ReviewView review={review} />
            ) : (
              <ul>
                {[...new Set(lines)].map((line) => (
                  <li key={line}>{line}</li>
                ))}
              </ul>
            )}
          </Section>
        )}
        {stage === "pending" && mayRehearse && hasRows(root.after) && <RowDifference change={root} />}
        {stage === "pending" && mayRehearse && root.family.prefix === "dashboard" && (
          <Section title="How it looks">
            <Suspense fallback={<Loading />}>
              <DashboardView id={root.id} version={root.after.version} />
            </Suspense>
          </Section>
        )}
        <Section title="The definition">
          {changes.map((change) => (
            <TextChange key={change.family.kind + change.id} {...change} />
          ))}
        </Section>
      </div>
      <aside className="card stack release-aside">
        <ChecksCard checks={checks} pending={stage === "pending"} />
        {review && <Reach review={review} linkOf={pageOfNode} />}
        {decision(checks)}
      </aside>
    </div>
  );
}

function TextChange({ family, id, before, after }: Change) {
  const text = specText(family, after.definition);
  return (
    <div className="stack tight">
      <p className="small">
        <PinLink kind={family.kind} id={id} version={after.version} />{" "}
        <span className="muted">{before ? `against v${before.version}` : `is a new ${family.noun}`}</span>
      </p>
      {before ? (
        <Diff label={`Difference of ${id}`} language="yaml" before={specText(family, before.definition)} after={text} />
      ) : (
        <Code label={`Definition of ${id}`} language="yaml" text={text} />
      )}
    </div>
  );
}
