import { ScrollText } from "lucide-react";
import { useId } from "react";
import { useSearchParams } from "react-router";
import { useList } from "../api/hooks";
import { Actor } from "../ui/Actor";
import { Badge } from "../ui/Badge";
import { DialogButton } from "../ui/DialogButton";
import { Filters, TextFilter } from "../ui/Filters";
import { ListTable } from "../ui/ListTable";
import { Page } from "../ui/Page";
import { PeriodFilter, useSince } from "../ui/period";
import { Empty } from "../ui/States";
import type { Column } from "../ui/Table";
import { Time } from "../ui/Time";
import { EventDialog } from "./EventDialog";
import { type AuditEvent, headline, subjectOf } from "./event";

const columns: Column<AuditEvent>[] = [
  { title: "What", cell: (event) => <What event={event} /> },
  { title: "Who", minor: true, cell: (event) => <Actor user={event.actor} surface={event.surface} /> },
  { title: "When", cell: (event) => <Time at={event.time} /> },
];

export default function AuditPage() {
  const [params] = useSearchParams();
  const [subject, actor, event] = ["subject", "actor", "event"].map((name) => params.get(name) ?? "");
  const events = useList("audit_list", { subject, actor, event, since: useSince() });
  const suggestions = useId();
  return (
    <Page title="Audit log" description="Every release, key and call of an agent, newest first.">
      <Filters>
        <TextFilter label="About" param="subject" placeholder="An id or a name" />
        <TextFilter label="Who" param="actor" placeholder="Anyone" list={`${suggestions}actor`} />
        <TextFilter label="Event" param="event" placeholder="Any" list={`${suggestions}name`} />
        <PeriodFilter />
      </Filters>
      {(["actor", "name"] as const).map((field) => (
        <datalist key={field} id={suggestions + field}>
          {[...new Set(events.data?.map((seen) => seen[field]))].map((value) => (
            <option key={value} value={value} />
          ))}
        </datalist>
      ))}
      <ListTable
        label="Audit events"
        list={events}
        columns={columns}
        keyOf={(row) => row.seq}
        empty={<Empty icon={ScrollText} title={params.size ? "No event matches" : "Nothing has happened yet"} />}
      />
    </Page>
  );
}

function What({ event }: { event: AuditEvent }) {
  const { outcome = "ok", reason, note } = event.details ?? {};
  return (
    <>
      <DialogButton variant="link" dialog={(close) => <EventDialog event={event} onClose={close} />}>
        {headline(event)}
      </DialogButton>{" "}
      {subjectOf(event)} {outcome !== "ok" && <Badge tone="bad">Failed</Badge>}
      {(reason || note) && <p className="muted small prose">{reason || note}</p>}
    </>
  );
}
