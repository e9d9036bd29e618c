import type { EditorView } from "@codemirror/view";
import { useState } from "react";
import { useNavigate } from "react-router";
import { useAction } from "../api/hooks";
import { crumbsOf } from "../documents/crumbs";
import { type Family, pathOf, useFamily } from "../documents/families";
import { useQueryParam } from "../shell/routing";
import { Button } from "../ui/Button";
import { TextField } from "../ui/Form";
import { Page } from "../ui/Page";
import { ErrorNotice } from "../ui/States";
import { useShortcut } from "../ui/useShortcut";
import { parse } from "./parse";
import { SpecEditor } from "./SpecEditor";
import { starters } from "./starters";
import { useEdit } from "./useEdit";
import { useProblems } from "./useProblems";

export default function NewPage() {
  const family = useFamily();
  return <Creator key={family.kind} family={family} />;
}

function Creator({ family }: { family: Family }) {
  const [folder] = useQueryParam("folder");
  const [id, setId] = useState(folder && `${folder}/`);
  const named = /[/.][^/.]/.test(id);
  const edit = useEdit(family.path, () => ({ text: starters[family.prefix] }));
  // The text can be judged before it has an id.
  const problems = useProblems(family, named ? id : "not/named", edit.text);
  const [view, setView] = useState<EditorView>();
  const navigate = useNavigate();
  const create = useAction(`${family.prefix}s_create`, ({ kind, id }) => {
    edit.forget();
    void navigate(pathOf({ kind, id }), { replace: true });
  });
  const save = () => {
    const { definition } = parse(family, view?.state.doc.toString() ?? edit.text);
    if (definition && named && !create.isPending) create.mutate({ id, definition });
  };
  useShortcut("s", save);
  return (
    <Page
      title={`New ${family.noun}`}
      crumbs={crumbsOf(family, "")}
      actions={
        <Button variant="primary" title="Ctrl+S" disabled={!named} busy={create.isPending} onClick={save}>
          Create draft
        </Button>
      }
    >
      <SpecEditor
        family={family}
        initialText={edit.initialText}
        onChange={edit.setText}
        problems={problems}
        view={view}
        onView={setView}
      >
        <TextField
          label="Id"
          placeholder="finance/revenue/daily"
          hint="Its folders and its name, in lowercase. It cannot be changed later."
          problem={problems.data?.ofId}
          autoFocus
          value={id}
          onChange={setId}
        />
        <ErrorNotice error={create.error} />
      </SpecEditor>
    </Page>
  );
}
