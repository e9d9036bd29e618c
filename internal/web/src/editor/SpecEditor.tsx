import { setDiagnostics } from "@codemirror/lint";
import type { EditorView } from "@codemirror/view";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { useApi } from "../api/hooks";
import { CodeMirror } from "../code/CodeMirror";
import type { Family, PipelineDefinition } from "../documents/families";
import { shapeOf } from "../documents/spec";
import { PipelineGraph } from "../pipelines/PipelineGraph";
import { SelectField } from "../ui/Form";
import { Loaded } from "../ui/States";
import { editing } from "./extensions";
import { fieldCompletion } from "./fieldCompletion";
import { ProblemList } from "./ProblemList";
import { sqlCompletion } from "./sqlCompletion";
import type { useProblems } from "./useProblems";
import "./SpecEditor.css";

interface Props {
  family: Family;
  initialText: string;
  onChange: (text: string) => void;
  problems: ReturnType<typeof useProblems>;
  view: EditorView | undefined;
  onView: (view: EditorView) => void;
  /** What goes at the top of the side column. */
  children?: ReactNode;
}

/** The text of a definition, with its problems in place and beside it. */
export function SpecEditor({ family, initialText, onChange, problems, view, onView, children }: Props) {
  const datasource = useRef("");
  const extensions = useMemo(
    () => editing([fieldCompletion(shapeOf(family)), ...sqlCompletion(() => datasource.current)], onChange),
    [family, onChange],
  );
  const verdict = problems.data;
  useEffect(() => {
    // Marks of an older text would land on the wrong words. Those already set move with the typing.
    if (!view || verdict?.text !== view.state.doc.toString()) return;
    const end = view.state.doc.length;
    const diagnostics = verdict.marks.map(({ from, to, message }) => ({
      from: Math.min(from, end),
      to: Math.min(to, end),
      message,
      severity: "error" as const,
    }));
    view.dispatch(setDiagnostics(view.state, diagnostics));
  }, [view, verdict]);
  return (
    <div className="with-aside editor">
      <CodeMirror label="Definition" language="yaml" text={initialText} extensions={extensions} onView={onView} />
      <aside className="stack">
        {children}
        {family.prefix === "template" && (
          <DatasourceChoice
            onChange={(name) => {
              datasource.current = name;
            }}
          />
        )}
        <Loaded query={problems} label="Checking">
          {({ marks, text }) => <ProblemList marks={marks} text={text} view={view} />}
        </Loaded>
        {family.prefix === "pipeline" && <GraphPreview valid={verdict?.valid as PipelineDefinition | undefined} />}
      </aside>
    </div>
  );
}

/** A template names no source, so its tables are completed from the one that is chosen here. */
function DatasourceChoice({ onChange }: { onChange: (name: string) => void }) {
  const names = useApi("datasources_list", { limit: 200 }).data?.items.map(({ name }) => name) ?? [];
  const [chosen, setChosen] = useState("");
  const choose = (name: string) => {
    setChosen(name);
    onChange(name);
  };
  return (
    <SelectField
      label="Complete tables from"
      options={[{ value: "", label: "No datasource" }, ...names]}
      value={chosen}
      onChange={choose}
    />
  );
}

/** The graph as it was when the text last had no problem. */
function GraphPreview({ valid }: { valid: PipelineDefinition | undefined }) {
  const [shown, setShown] = useState(valid);
  if (valid && valid !== shown) setShown(valid);
  return shown && <PipelineGraph definition={shown} />;
}
