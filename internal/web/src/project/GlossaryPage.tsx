import { BookOpen, Plus, Scale } from "lucide-react";
import type { Item } from "../api/client";
import { useAction, useList } from "../api/hooks";
import { FormDialog } from "../ui/Dialog";
import { DialogButton } from "../ui/DialogButton";
import { TextArea, TextField } from "../ui/Form";
import { ListTable } from "../ui/ListTable";
import { Page, Section } from "../ui/Page";
import { Empty } from "../ui/States";
import { type Column, Titled } from "../ui/Table";
import { useFields } from "../ui/useFields";
import { useMayWrite } from "./project";

type Term = Item<"glossary_list">;

const termColumns: Column<Term>[] = [
  { title: "Term", cell: ({ label, definition }) => <Titled title={label} note={definition} /> },
  { title: "In SQL", cell: ({ name, aliases = [] }) => <code>{[name, ...aliases].join(", ")}</code> },
  { title: "Written in", minor: true, cell: ({ place }) => <span className="muted">{place}</span> },
];

const editColumn: Column<Term> = {
  title: "Actions",
  align: "right",
  cell: (term) => (
    <DialogButton
      variant="quiet"
      aria-label={`Edit ${term.name}`}
      dialog={(close) => <TermDialog term={term} onClose={close} />}
    >
      Edit
    </DialogButton>
  ),
};

const ruleColumns: Column<Item<"rules_list">>[] = [
  { title: "Rule", cell: ({ id, name, description }) => <Titled title={name ?? id} note={description} /> },
  { title: "Owner", cell: ({ owner }) => owner },
  { title: "Written in", minor: true, cell: ({ place }) => <span className="muted">{place}</span> },
];

export default function GlossaryPage() {
  const terms = useList("glossary_list", {});
  const rules = useList("rules_list", {});
  const mayWrite = useMayWrite();
  const add = (
    <DialogButton icon={Plus} dialog={(close) => <TermDialog onClose={close} />}>
      New term
    </DialogButton>
  );
  return (
    <Page
      title="Glossary and rules"
      description="Stories use the glossary's words. A review names each rule that a change touches."
    >
      <Section title="Glossary" actions={mayWrite && add}>
        <ListTable
          label="Glossary"
          list={terms}
          columns={mayWrite ? [...termColumns, editColumn] : termColumns}
          keyOf={({ name = "", place }) => `${place} ${name}`}
          empty={<Empty icon={BookOpen} title="No terms yet" />}
        />
      </Section>
      <Section title="Business rules">
        <ListTable
          label="Business rules"
          list={rules}
          columns={ruleColumns}
          keyOf={({ id = "" }) => id}
          empty={<Empty icon={Scale} title="No rules yet" />}
        />
      </Section>
    </Page>
  );
}

function TermDialog({ term, onClose }: { term?: Term; onClose: () => void }) {
  const save = useAction("glossary_save", onClose);
  const { name = "", label = "", definition = "" } = term ?? {};
  const { texts, field } = useFields({ name, label, definition }, save.error);
  return (
    <FormDialog
      title={term ? `Edit ${name}` : "New term"}
      verb="Save"
      action={save}
      onClose={onClose}
      onSubmit={() => save.mutate(texts)}
    >
      {!term && <TextField label="Name in SQL" required hint="A column or a model." {...field("name")} />}
      <TextField label="What the business calls it" required {...field("label")} />
      <TextArea label="What it means" {...field("definition")} />
    </FormDialog>
  );
}
