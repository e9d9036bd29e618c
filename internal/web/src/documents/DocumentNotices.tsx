import { Link } from "react-router";
import { useOpenRequest } from "../releases/requests";
import { Actor } from "../ui/Actor";
import { LinkButton } from "../ui/Button";
import { Notice } from "../ui/States";
import { Time } from "../ui/Time";
import { type Document, pathOf, type Subject } from "./families";
import { Pins } from "./PinLink";

interface Props {
  working: Subject;
  shown: Document;
}

/** What is pending or amiss. */
export function DocumentNotices({ working, shown }: Props) {
  const request = useOpenRequest(working);
  return (
    <>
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
    </>
  );
}

/** Which body the page shows and who made it, with links to the others that matter. */
export function Provenance({ working: { document }, shown }: Props) {
  const { kind, id, version, current_version: live } = document;
  const by = shown.released_by ?? shown.edited_by;
  return (
    <p className="row muted small">
      <span>
        {shown.state === "DRAFT" ? "The draft of version" : "Version"} {shown.version},{" "}
        {shown.released_by ? "released" : "written"} <Time at={by.time} /> by{" "}
        <Actor user={by.user} surface={by.surface} />
      </span>
      {document.managed_by_git && <span>Git manages it, so it is changed through its manifest.</span>}
      {live && shown.version !== live && (
        <Link to={pathOf({ kind, id, version: live })}>See v{live}, which is live</Link>
      )}
      {document.state === "DRAFT" && shown.version !== version && (
        <Link to={pathOf({ kind, id, version })}>See the draft</Link>
      )}
    </p>
  );
}
