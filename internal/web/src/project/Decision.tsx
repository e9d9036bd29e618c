import { Check } from "lucide-react";
import { useState } from "react";
import { failureOf } from "../api/error";
import { useAction } from "../api/hooks";
import { FormDialog } from "../ui/Dialog";
import { DialogButton } from "../ui/DialogButton";
import { TextArea } from "../ui/Form";

interface Props {
  id: string;
  onClose: () => void;
}

export function Decision({ id }: { id: string }) {
  return (
    <>
      <DialogButton dialog={(close) => <RejectDialog id={id} onClose={close} />}>Reject</DialogButton>
      <DialogButton variant="primary" icon={Check} dialog={(close) => <AcceptDialog id={id} onClose={close} />}>
        Accept
      </DialogButton>
    </>
  );
}

/** Only the server's own refusal, which names the files, offers to overwrite them. */
function AcceptDialog({ id, onClose }: Props) {
  const accept = useAction("proposals_accept", onClose);
  const force = failureOf(accept.error)?.code === "proposal.files.stale";
  return (
    <FormDialog
      title="Accept this proposal?"
      verb={force ? "Accept anyway" : "Accept"}
      danger={force}
      action={accept}
      onClose={onClose}
      onSubmit={() => accept.mutate({ id, force })}
    >
      <p>Its files are written to the project's folder. Nothing is committed, and nothing is run.</p>
    </FormDialog>
  );
}

function RejectDialog({ id, onClose }: Props) {
  const reject = useAction("proposals_reject", onClose);
  const [reason, setReason] = useState("");
  return (
    <FormDialog
      title="Reject this proposal?"
      verb="Reject"
      danger
      action={reject}
      onClose={onClose}
      onSubmit={() => reject.mutate({ id, reason })}
    >
      <TextArea
        label="Reason"
        hint="The agent can read it, and may propose again."
        value={reason}
        onChange={setReason}
      />
    </FormDialog>
  );
}
