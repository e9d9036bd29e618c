import { Actor } from "../ui/Actor";
import { Dialog } from "../ui/Dialog";
import { duration } from "../ui/format";
import { Facts } from "../ui/Page";
import { type AuditEvent, headline, subjectOf } from "./event";

const code = (text?: string) => text && <code>{text}</code>;

/** All that the log has of one event. */
export function EventDialog({ event, onClose }: { event: AuditEvent; onClose: () => void }) {
  const details = event.details ?? {};
  const refs = (subjects?: AuditEvent["subject"][]) => subjects?.map((subject) => subjectOf({ subject })).join(", ");
  return (
    <Dialog title={headline(event)} onClose={onClose}>
      <Facts
        of={{
          Event: code(event.name),
          About: subjectOf(event),
          Time: code(event.time),
          By: <Actor user={event.actor} surface={event.surface} />,
          "Written by": details.author && <Actor user={details.author} />,
          Reason: details.reason,
          Note: details.note,
          "Current before": details.previous && `v${details.previous}`,
          "Released with": refs(details.with && [details.with]),
          "Depends on": refs(details.dependencies),
          Checks: details.checks?.map(({ id, verdict }) => `${id}: ${verdict}`).join(", "),
          Outcome: code(details.outcome),
          Took: details.elapsed_ms && duration(details.elapsed_ms),
          Commit: code(details.commit),
          Hash: code(details.hash),
          "SQL hash": code(details.sql_hash),
          "SQL bytes": details.sql_length,
          "Correlation id": code(details.correlation_id),
        }}
      />
    </Dialog>
  );
}
