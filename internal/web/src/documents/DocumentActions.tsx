import { History, Pencil } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { useAction } from "../api/hooks";
import { useOpenRequest } from "../releases/requests";
import { LinkButton } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { DialogButton } from "../ui/DialogButton";
import { TextArea } from "../ui/Form";
import { pathOf, type Subject } from "./families";
import { useRights } from "./useRights";

export function DocumentActions(subject: Subject) {
  const { family, id, document } = subject;
  const may = useRights(subject);
  const request = useOpenRequest(subject);
  const page = pathOf({ kind: family.kind, id });
  const unrequested = document.state === "DRAFT" && request === null;
  return (
    <>
      {family.prefix === "pipeline" && (
        <LinkButton to={`/runs?pipeline=${id}`} variant="quiet" icon={History}>
          Runs
        </LinkButton>
      )}
      {may.edit && (
        <LinkButton to={`${page}/edit`} icon={Pencil}>
          Edit
        </LinkButton>
      )}
      {unrequested && may.request && (
        <DialogButton
          variant={may.release ? undefined : "primary"}
          dialog={(close) => <RequestDialog {...subject} onClose={close} />}
        >
          Request release
        </DialogButton>
      )}
      {unrequested && may.release && (
        <LinkButton to={`${page}/release`} variant="primary">
          Review and release
        </LinkButton>
      )}
    </>
  );
}

function RequestDialog({ family, id, document, onClose }: Subject & { onClose: () => void }) {
  const [note, setNote] = useState("");
  const navigate = useNavigate();
  const file = useAction("release_requests_create", ({ name }) => navigate(`/releases/${name}`));
  return (
    <FormDialog
      title={`Request the release of v${document.version}`}
      verb="Send request"
      action={file}
      onClose={onClose}
      onSubmit={() => file.mutate({ kind: family.kind, id, note })}
    >
      <TextArea
        label="What changed, and why"
        hint="The request is for the draft as it is now, with the drafts that it pins. A later edit outdates it."
        required
        maxLength={2000}
        value={note}
        onChange={setNote}
      />
    </FormDialog>
  );
}
