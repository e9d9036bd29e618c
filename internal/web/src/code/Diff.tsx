import { unifiedMergeView } from "@codemirror/merge";
import { useMemo } from "react";
import { CodeMirror, readOnly } from "./CodeMirror";
import type { LanguageName } from "./languages";

interface Props {
  label: string;
  language: LanguageName;
  before: string;
  after: string;
}

/** A unified diff, with the stretches that are the same folded away. */
export function Diff({ label, language, before, after }: Props) {
  const extensions = useMemo(
    () => [
      readOnly,
      unifiedMergeView({
        original: before.trimEnd(),
        mergeControls: false,
        gutter: false,
        collapseUnchanged: { margin: 3 },
        diffConfig: { scanLimit: 5000 },
      }),
    ],
    [before],
  );
  return <CodeMirror label={label} language={language} text={after.trimEnd()} extensions={extensions} />;
}
