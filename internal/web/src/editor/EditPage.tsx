import type { EditorView } from "@codemirror/view";
import { useState } from "react";
import { failureOf } from "../api/error";
import { useAction, useApi } from "../api/hooks";
import { crumbsOf } from "../documents/crumbs";
import { type Document, pathOf, type Subject, titleOf, useFamily } from "../documents/families";
import { specText } from "../documents/spec";
import { usePathParam } from "../shell/routing";
import { Badge } from "../ui/Badge";
import { Button, LinkButton } from "../ui/Button";
import { LoadedPage, Page } from "../ui/Page";
import { ErrorNotice, Notice } from "../ui/States";
import { useShortcut } from "../ui/useShortcut";
import { Conflict } from "./Conflict";
import { replaceText } from "./extensions";
import { parse } from "./parse";
import { SpecEditor } from "./SpecEditor";
import { type Base, useEdit } from "./useEdit";
import { useProblems } from "./useProblems";

export default function EditPage() {
  const family = useFamily();
  const name = usePathParam("id");
  const query = useApi(`${family.prefix}s_get`, { id: name }, { refetchOnMount: "always" });
  // An edit that began on a body from the cache would end in a conflict.
  const fresh = { ...query, data: query.isFetchedAfterMount ? query.data : undefined };
  return (
    <LoadedPage query={fresh} title={name} crumbs={crumbsOf(family, "")}>
      {(document) => <Editor key={family.kind + name} family={family} id={document.id ?? name} document={document} />}
    </LoadedPage>
  );
}

function Editor({ family, id, document }: Subject) {
  const page = pathOf({ kind: family.kind, id });
  const stored = () => ({ hash: document.hash, text: specText(family, document.definition) });
  const edit = useEdit(page, stored);
  const problems = useProblems(family, id, edit.text);
  const [view, setView] = useState<EditorView>();
  const update = useAction(`${family.prefix}s_update`);
  const theirs = failureOf(update.error)?.details.current as Document | undefined;

  const save = () => {
    // The shortcut may come before the last keystroke has been rendered.
    const text = view?.state.doc.toString() ?? edit.text;
    const { definition } = parse(family, text);
    if (!definition || text === edit.base.text || update.isPending) return;
    const input = { id, "If-Match": edit.base.hash ?? "", definition };
    update.mutate(input, { onSuccess: ({ hash }) => edit.setBase({ hash, text }) });
  };
  const goOn = (text: string, base: Base) => {
    if (view) replaceText(view, text);
    edit.setBase(base);
    update.reset();
  };
  useShortcut("s", save);

  const blocked = problems.data?.text === edit.text && problems.data.marks.length > 0;
  return (
    <Page
      title={`Edit ${titleOf(document)}`}
      crumbs={crumbsOf(family, id)}
      badges={
        edit.unsaved ? <Badge tone="warn">Not saved</Badge> : update.isSuccess && <Badge tone="good">Saved</Badge>
      }
      actions={
        <>
          {edit.unsaved && (
            <Button variant="quiet" onClick={() => goOn(stored().text, stored())}>
              Revert
            </Button>
          )}
          <LinkButton to={page}>Close</LinkButton>
          <Button
            variant="primary"
            title="Ctrl+S"
            disabled={!edit.unsaved || blocked}
            busy={update.isPending}
            onClick={save}
          >
            Save draft
          </Button>
        </>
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
        {edit.resumed && edit.unsaved && update.isIdle && <Notice>This is the text that you left unsaved.</Notice>}
        {!theirs && !blocked && <ErrorNotice error={update.error} />}
      </SpecEditor>
      {theirs && (
        <Conflict
          family={family}
          base={edit.base}
          mine={edit.text}
          theirs={theirs}
          onResolve={goOn}
          onClose={update.reset}
        />
      )}
    </Page>
  );
}
