import { BadgeCheck } from "lucide-react";
import { useState } from "react";
import type { Item } from "../api/client";
import { useAction } from "../api/hooks";
import { May } from "../session/session";
import { Actor } from "../ui/Actor";
import { Badge, type Tone } from "../ui/Badge";
import { Button } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { DialogButton } from "../ui/DialogButton";
import { Disclosure } from "../ui/Disclosure";
import { TextField } from "../ui/Form";
import { sentence } from "../ui/format";
import { Snippet } from "../ui/Snippet";
import { ErrorNotice } from "../ui/States";
import { Time } from "../ui/Time";

type Fact = Item<"semantics_list">;

const tones: Record<string, Tone> = { observed: "accent", verified: "good", needs_review: "warn", stale: "bad" };

export function FactCard({ fact }: { fact: Fact }) {
  const verify = useAction("semantics_verify");
  const about = fact.refs?.map(({ table, column }) => (column ? `${table}.${column}` : table)).join(", ");
  return (
    <article className="card stack tight">
      <div className="row spread">
        <div className="row">
          <strong>{sentence(fact.kind)}</strong>
          <code className="muted">{about}</code>
          <Badge tone={tones[fact.trust]}>{sentence(fact.trust)}</Badge>
          {fact.conflict && <Badge tone="warn">Another says otherwise</Badge>}
        </div>
        {fact.trust !== "retired" && (
          <May to="semantics_verify">
            <div className="row">
              {fact.trust !== "verified" && (
                <Button icon={BadgeCheck} busy={verify.isPending} onClick={() => verify.mutate({ id: fact.id })}>
                  Verify
                </Button>
              )}
              <DialogButton variant="quiet" dialog={(close) => <RetireDialog fact={fact} onClose={close} />}>
                Retire
              </DialogButton>
            </div>
          </May>
        )}
      </div>
      <p className="prose">{fact.fact}</p>
      <p className="muted small">
        Recorded <Time at={fact.recorded_at} /> by <Actor user={fact.recorded_by} />
      </p>
      {fact.evidence && (
        <Disclosure summary="Evidence">
          {fact.evidence.summary && <p className="prose">{fact.evidence.summary}</p>}
          {fact.evidence.sql && <Snippet text={fact.evidence.sql} />}
        </Disclosure>
      )}
      <ErrorNotice error={verify.error} />
    </article>
  );
}

function RetireDialog({ fact, onClose }: { fact: Fact; onClose: () => void }) {
  const [reason, setReason] = useState("");
  const retire = useAction("semantics_retire", onClose);
  return (
    <FormDialog
      title="Retire this fact?"
      verb="Retire"
      danger
      action={retire}
      onClose={onClose}
      onSubmit={() => retire.mutate({ id: fact.id, reason })}
    >
      <p className="prose">{fact.fact}</p>
      <TextField label="Why it no longer holds" required value={reason} onChange={setReason} />
    </FormDialog>
  );
}
