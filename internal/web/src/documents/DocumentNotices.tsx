import { Link } from "react-router";
import { useOpenRequest } from "../releases/requests";
import { Actor } from "../ui/Actor";
import { LinkButton } from "../ui/Button";
import { Notice } from "../ui/States";
import { Time } from "../ui/Time";
import { type Document, pathOf, type Subject } from "./families";
import { Pins } from "./PinLink";

/** What a reader should know before trusting the page: which body it shows, and what is pending. */
export function DocumentNotices({ working, shown }: { working: Subject; shown: Document }) {
  const { document } = working;
  const request = useOpenRequest(working);
  const { kind, id, version, current_version: live } = document;
  return (
    <div className="stack tight">
      <p className="row muted small">
        <Provenance of={shown} />
        {live && shown.version !== live && (
          <Link to={pathOf({ kind, id, version: live })}>See v{live}, which is live</Link>
        )}
        {document.state === "DRAFT" && shown.version !== version && (
          <Link to={pathOf({ kind, id, version })}>See the draft</Link>
        )}
      </p>
      {request && (
        <Notice tone="accent" action={<LinkButton to={`/releases/${request.name}`}>Open the request</LinkButton>}>
          <Actor user={request.requested_by.user} /> has asked for the release of v{request.draft?.version}.
        </Notice>
      )}
      {shown.not_ready && <Notice tone="warn">{shown.not_ready}</Notice>}
      {shown.upgrade_available && (
        <Notice>
          There are later releases of what this pins: <Pins pins={shown.upgrade_available} />. A pin never moves by
          itself.
        </Notice>
      )}
    </div>
  );
}

function Provenance({ of }: { of: Document }) {
  const by = of.released_by ?? of.edited_by;
  return (
    <span>
      {of.state === "DRAFT" ? "The draft of version" : "Version"} {of.version},{" "}
      {of.released_by ? "released" : "written"} <Time at={by.time} /> by <Actor user={by.user} surface={by.surface} />
      {of.managed_by_git && ". Git manages it, so it is changed through its manifest."}
    </span>
  );
}
