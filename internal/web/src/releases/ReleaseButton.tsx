import { useState } from "react";
import { failureOf } from "../api/error";
import { CheckList } from "../execution/CheckList";
import { useSession } from "../session/session";
import { FormDialog } from "../ui/Dialog";
import { DialogButton } from "../ui/DialogButton";
import { TextArea } from "../ui/Form";
import type { Change } from "./changes";
import type { Checks } from "./useChecks";

interface Props {
  verb: "Approve" | "Release";
  changes: Change[];
  checks: Checks;
  action: { isPending: boolean; error: unknown };
  /** Is given the reason, if failed checks are overridden. */
  onConfirm: (reason?: string) => void;
}

/** The button that puts drafts live. It asks once more, and for a reason if checks have failed. */
export function ReleaseButton(props: Props) {
  const { verb, changes, checks } = props;
  const { user, second_person } = useSession();
  if (second_person && changes.some(({ editor }) => editor === user)) {
    return <p className="muted">You made the last edit, so in this workspace someone else has to release it.</p>;
  }
  return (
    <DialogButton
      variant={checks.failed ? "danger" : "primary"}
      dialog={(close) => <Confirmation {...props} onClose={close} />}
    >
      {checks.failed ? "Override the checks" : verb}
    </DialogButton>
  );
}

function Confirmation({ verb, changes, checks, action, onConfirm, onClose }: Props & { onClose: () => void }) {
  const [reason, setReason] = useState("");
  const refused = failureOf(action.error)?.details.checks;
  const failed = (refused ?? checks.query.data ?? []).filter(({ verdict }) => verdict !== "pass");
  const overrides = failed.length > 0 || reason !== "";
  return (
    <FormDialog
      title="Put this live?"
      verb={overrides ? `Override and ${verb.toLowerCase()}` : verb}
      danger={overrides}
      action={action}
      onClose={onClose}
      onSubmit={() => onConfirm(reason || undefined)}
    >
      <ul>
        {changes.map(({ family, id, before, after }) => (
          <li key={family.kind + id}>
            <strong>{id}</strong> v{after.version}
            {before && `, in place of v${before.version}`}
          </li>
        ))}
      </ul>
      {overrides ? (
        <>
          <CheckList checks={failed} />
          <TextArea
            label="Reason"
            hint="Ten characters or more. It goes into the audit log, with what the checks observed."
            required
            minLength={10}
            value={reason}
            onChange={setReason}
          />
        </>
      ) : (
        checks.any && <p className="muted">The checks run once more, and it goes live only if they pass.</p>
      )}
    </FormDialog>
  );
}
