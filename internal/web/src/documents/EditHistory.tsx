import { once, useAction, useApi, useList } from "../api/hooks";
import { Diff } from "../code/Diff";
import { Actor } from "../ui/Actor";
import { Dialog, FormDialog } from "../ui/Dialog";
import { DialogButton } from "../ui/DialogButton";
import { Section } from "../ui/Page";
import { Empty, Loaded } from "../ui/States";
import { More, Table } from "../ui/Table";
import { Time } from "../ui/Time";
import type { Subject } from "./families";
import { specText } from "./spec";
import { useRights } from "./useRights";

export function EditHistory(subject: Subject) {
  const { family, id, document } = subject;
  // An edit reaches the record a moment after it is made.
  const edits = useList(`${family.prefix}s_history`, { id }, { refetchInterval: 5000 });
  return (
    <Section title="Draft history">
      <Loaded query={edits}>
        {(rows) => (
          <Table
            label="Draft history"
            rows={rows}
            keyOf={({ time, hash }) => time + hash}
            empty={<Empty title="No edits are recorded" />}
            columns={[
              { title: "Written by", cell: ({ actor, surface }) => <Actor user={actor} surface={surface} /> },
              { title: "When", cell: ({ time }) => <Time at={time} /> },
              { title: "Hash", minor: true, cell: ({ hash }) => <code className="muted">{hash.slice(0, 12)}</code> },
              {
                title: "Body",
                align: "right",
                cell: ({ hash }) =>
                  hash === document.hash ? (
                    <span className="muted small">As it is now</span>
                  ) : (
                    <DialogButton
                      variant="quiet"
                      dialog={(close) => <EarlierEdit subject={subject} hash={hash} onClose={close} />}
                    >
                      Compare
                    </DialogButton>
                  ),
              },
            ]}
          />
        )}
      </Loaded>
      <More of={edits} />
    </Section>
  );
}

function EarlierEdit({ subject, hash, onClose }: { subject: Subject; hash: string; onClose: () => void }) {
  const { family, id, document } = subject;
  const edit = useApi(`${family.prefix}s_history_get`, { id, hash }, once);
  const save = useAction(`${family.prefix}s_update`, onClose);
  const mayEdit = useRights(subject).edit;
  const definition = edit.data?.definition;
  const dialog = { title: "From the working copy to this edit", wide: true, onClose };
  const diff = (
    <Loaded query={edit}>
      {() => (
        <Diff
          label="Difference"
          language="yaml"
          before={specText(family, document.definition)}
          after={specText(family, definition)}
        />
      )}
    </Loaded>
  );
  if (!mayEdit || !definition) return <Dialog {...dialog}>{diff}</Dialog>;
  return (
    <FormDialog
      {...dialog}
      verb="Make it the draft"
      action={save}
      onSubmit={() => save.mutate({ id, "If-Match": document.hash ?? "", definition })}
    >
      {diff}
    </FormDialog>
  );
}
