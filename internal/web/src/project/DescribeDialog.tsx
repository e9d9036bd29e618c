import { useState } from "react";
import { useAction } from "../api/hooks";
import type { Explanation } from "../explain/types";
import { FormDialog } from "../ui/Dialog";
import { TextArea } from "../ui/Form";

/** Edits the descriptions in a node's YAML file. Only what was changed is written, so a doc() block stays one. */
export function DescribeDialog({ of: { node, columns }, onClose }: { of: Explanation; onClose: () => void }) {
  const save = useAction("docs_save", onClose);
  const [description, setDescription] = useState<string>();
  const [edits, setEdits] = useState(new Map<string, string>());
  return (
    <FormDialog
      title={`Describe ${node.name}`}
      verb="Save"
      wide
      action={save}
      onClose={onClose}
      onSubmit={() => save.mutate({ node: node.name, description, columns: Object.fromEntries(edits) })}
    >
      <TextArea
        label="Description"
        hint={`It is written to ${node.docs_path ?? "a YAML file beside the model"}.`}
        value={description ?? node.description ?? ""}
        onChange={setDescription}
      />
      <div className="columns">
        {columns
          .filter(({ name }) => name !== "*")
          .map(({ name, description = "" }) => (
            <TextArea
              key={name}
              label={name}
              rows={2}
              value={edits.get(name) ?? description}
              onChange={(text) => setEdits(new Map(edits).set(name, text))}
            />
          ))}
      </div>
    </FormDialog>
  );
}
