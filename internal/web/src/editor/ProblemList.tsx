import type { EditorView } from "@codemirror/view";
import { count } from "../ui/format";
import { Notice } from "../ui/States";
import type { Mark } from "./parse";

/** Every problem, each a way to its place in the text. */
export function ProblemList({ marks, text, view }: { marks: Mark[]; text: string; view: EditorView | undefined }) {
  if (marks.length === 0) return <Notice tone="good">No problems</Notice>;
  const goTo = (position: number) => {
    view?.dispatch({ selection: { anchor: Math.min(position, view.state.doc.length) }, scrollIntoView: true });
    view?.focus();
  };
  return (
    <section className="stack tight" aria-label="Problems">
      <h3>{count(marks.length, "problem")}</h3>
      {marks.map(({ from, message }) => (
        <button key={`${from} ${message}`} type="button" className="editor-problem" onClick={() => goTo(from)}>
          <strong>Line {text.slice(0, from).split("\n").length}</strong> {message}
        </button>
      ))}
    </section>
  );
}
