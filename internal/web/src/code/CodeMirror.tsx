import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars } from "@codemirror/view";
import { useEffect, useRef } from "react";
import { type LanguageName, languages } from "./languages";
import { theme } from "./theme";
import "./CodeMirror.css";

interface Props {
  label: string;
  language: LanguageName;
  /** The text to start with. When it or the extensions change, the view starts afresh. */
  text: string;
  extensions: Extension;
  onView?: (view: EditorView) => void;
}

export const readOnly = [EditorState.readOnly.of(true), EditorView.lineWrapping];

export function CodeMirror({ label, language, text, extensions, onView }: Props) {
  const host = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!host.current) return;
    // In a shadow root CodeMirror needs no <style> element, which the Content-Security-Policy forbids.
    const root = host.current.shadowRoot ?? host.current.attachShadow({ mode: "open" });
    const labelled = EditorView.contentAttributes.of({ "aria-label": label });
    const view = new EditorView({
      root,
      parent: root,
      doc: text,
      // A character that hides or reorders text is shown as a mark, so that no draft can cover itself up.
      extensions: [theme, languages[language], labelled, highlightSpecialChars(), extensions],
    });
    onView?.(view);
    return () => view.destroy();
  }, [label, language, text, extensions, onView]);
  return <div className="code" ref={host} />;
}
