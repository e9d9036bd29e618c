import { CodeMirror, readOnly } from "./CodeMirror";
import type { LanguageName } from "./languages";

/** Highlighted text to read. */
export function Code({ label, language, text }: { label: string; language: LanguageName; text: string }) {
  return <CodeMirror label={label} language={language} text={text.trimEnd()} extensions={readOnly} />;
}
