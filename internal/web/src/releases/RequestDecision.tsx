import { useState } from "react";
import { useNavigate } from "react-router";
import { useAction } from "../api/hooks";
import { useMay, useSession } from "../session/session";
import { ActionButton } from "../ui/ActionButton";
import { FormDialog } from "../ui/Dialog";
import { DialogButton } from "../ui/DialogButton";
import { TextArea } from "../ui/Form";
import type { Change } from "./changes";
import { ReleaseButton } from "./ReleaseButton";
import type { ReleaseRequest } from "./requests";
import type { Checks } from "./useChecks";

interface Props {
  request: ReleaseRequest;
  changes: [Change, ...Change[]];
  checks: Checks;
}

export function RequestDecision({ request, changes, checks }: Props) {
  const { name, hash, phase, decision } = request;
  const mayDecide = useMay()(`${changes[0].family.prefix}s_release`);
  const isOwn = request.requested_by.user === useSession().user;
  const approve = useAction("release_requests_decide");
  const navigate = useNavigate();
  if (phase !== "OPEN" || decision) return null;
  return (
    <div className="stack tight">
      {mayDecide ? (
        <>
          <ReleaseButton
            verb="Approve"
            changes={changes}
            checks={checks}
            action={approve}
            onConfirm={(reason) => approve.mutate({ name, approve: hash, reason })}
          />
          <DialogButton dialog={(close) => <Rejection name={name} onClose={close} />}>Reject</DialogButton>
        </>
      ) : (
        <p className="muted">It waits for a releaser.</p>
      )}
      {isOwn && (
        <ActionButton
          danger
          verb="Withdraw"
          what="the request"
          operation="release_requests_withdraw"
          input={{ name }}
          onDone={() => navigate("/releases")}
        >
          The draft stays as it is.
        </ActionButton>
      )}
    </div>
  );
}

function Rejection({ name, onClose }: { name: string; onClose: () => void }) {
  const [comment, setComment] = useState("");
  const reject = useAction("release_requests_decide", onClose);
  return (
    <FormDialog
      title="Reject the request"
      verb="Reject"
      danger
      action={reject}
      onClose={onClose}
      onSubmit={() => reject.mutate({ name, reject: true, comment })}
    >
      <TextArea
        label="What should change"
        hint="The author reads this, and so does an agent."
        required
        value={comment}
        onChange={setComment}
      />
    </FormDialog>
  );
}
