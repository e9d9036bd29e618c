import { pathOf } from "../documents/families";
import { May } from "../session/session";
import { Actor } from "../ui/Actor";
import { LinkButton } from "../ui/Button";
import { Notice } from "../ui/States";
import { Time } from "../ui/Time";
import type { ReleaseRequest } from "./requests";

/** What has become of a request that no longer waits for an answer. */
export function RequestOutcome({ request }: { request: ReleaseRequest }) {
  const { phase, decision, decided_by: by, not_ready, draft } = request;
  const page = pathOf({ kind: draft?.kind, id: draft?.id });
  const answer = by && (
    <>
      <p>
        <Actor user={by.user} /> {decision?.reject ? "rejected" : "approved"} it <Time at={by.time} />.
      </p>
      {decision?.comment && <p className="prose">{decision.comment}</p>}
      {decision?.reason && <p className="prose">The checks were overridden: {decision.reason}</p>}
    </>
  );
  switch (phase) {
    case "RELEASED":
      return (
        <Notice
          tone="good"
          title={`Version ${draft?.version} is released`}
          action={<LinkButton to={page}>Open it</LinkButton>}
        >
          {answer}
        </Notice>
      );
    case "REJECTED":
      return <Notice tone="bad">{answer}</Notice>;
    case "OUTDATED":
      return (
        <Notice tone="warn" title="This request is outdated" action={<LinkButton to={page}>Open the draft</LinkButton>}>
          {not_ready}
        </Notice>
      );
    default: {
      const again = (
        <May to="release_requests_decide">
          <LinkButton to={`${page}/release`}>Review it again</LinkButton>
        </May>
      );
      return (
        decision && (
          <Notice tone="accent" title="It is at the gates" action={not_ready && again}>
            {answer}
            {not_ready}
          </Notice>
        )
      );
    }
  }
}
