import { Lightbulb } from "lucide-react";
import { useAction } from "../api/hooks";
import { May } from "../session/session";
import { FormDialog } from "../ui/Dialog";
import { DialogButton } from "../ui/DialogButton";
import { SelectField, TextArea, TextField } from "../ui/Form";
import { sentence } from "../ui/format";
import { useFields } from "../ui/useFields";

const dataKinds = ["unit", "time_zone", "sampling", "grain", "window", "enum_meaning", "join", "caveat", "format"];
const ruleKinds = ["definition", "exclusion", "preference"];

/** What a fact is about. Without a table it can only be a rule of the business. */
interface About {
  datasource: string;
  schema?: string;
  table?: string;
}

export function RecordFactButton(about: About) {
  return (
    <May to="semantics_record">
      <DialogButton icon={Lightbulb} dialog={(close) => <RecordFactDialog {...about} onClose={close} />}>
        {about.table ? "Record a fact" : "Record a rule"}
      </DialogButton>
    </May>
  );
}

function RecordFactDialog({ datasource, schema, table, onClose }: About & { onClose: () => void }) {
  const record = useAction("semantics_record", onClose);
  const kinds = table ? [...dataKinds, ...ruleKinds] : ruleKinds;
  const { texts, field } = useFields({ kind: kinds[0] ?? "", fact: "", column: "", evidence_sql: "" }, record.error);
  const { column, ...fact } = texts;
  return (
    <FormDialog
      title={`Record something about ${table ?? datasource}`}
      verb="Record"
      action={record}
      onClose={onClose}
      onSubmit={() => record.mutate({ datasource, ...fact, refs: table ? [{ schema, table, column }] : [] })}
    >
      <TextArea label="What is so" required hint="Agents read it before they write SQL here." {...field("fact")} />
      <div className="columns">
        <SelectField
          label="Kind"
          options={kinds.map((value) => ({ value, label: sentence(value) }))}
          {...field("kind")}
        />
        {table && <TextField label="Column" placeholder="The whole table" {...field("column")} />}
      </div>
      <TextArea
        label="A query that shows it"
        spellCheck={false}
        hint="Optional. It is run now, and must give a row."
        {...field("evidence_sql")}
      />
    </FormDialog>
  );
}
