import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.standard(tags.name)], color: "var(--accent)" },
  { tag: [tags.string, tags.typeName], color: "var(--good)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--warn)" },
  { tag: tags.comment, color: "var(--text-muted)", fontStyle: "italic" },
  { tag: [tags.definition(tags.propertyName), tags.punctuation], color: "var(--text-muted)" },
]);

const tint = (colour: string, percent: number) => `color-mix(in srgb, var(${colour}) ${percent}%, transparent)`;

// Every colour is a token, so one theme serves light and dark.
const chrome = EditorView.theme({
  "&": { height: "var(--code-height, auto)", maxHeight: "var(--code-max-height, 36rem)", fontSize: "0.78rem" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": {
    fontFamily: "var(--font-mono)",
    fontVariantLigatures: "none",
    lineHeight: "1.65",
    scrollbarWidth: "thin",
  },
  ".cm-content": { padding: "0.6rem 0", caretColor: "var(--text)" },
  ".cm-line": { padding: "0 0.75rem" },
  ".cm-gutters": { border: "0", background: "var(--sunken)", color: "var(--text-muted)" },
  ".cm-activeLine, .cm-activeLineGutter": { background: "var(--hover)" },
  ".cm-tooltip, .cm-panels": { border: "1px solid var(--line)", background: "var(--raised)", color: "var(--text)" },
  ".cm-tooltip": { borderRadius: "var(--radius)", boxShadow: "var(--shadow-lg)", fontFamily: "var(--font)" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent-soft)", color: "var(--accent)" },
  ".cm-button, .cm-textfield": { background: "var(--raised)", color: "var(--text)" },
  "&.cm-merge-b .cm-changedLine": { background: "var(--good-soft)" },
  "&.cm-merge-b .cm-line, .cm-deletedLine": { position: "relative", paddingLeft: "1.5rem" },
  ".cm-changedLine::before": { content: '"+"', position: "absolute", left: "0.4rem", color: "var(--good)" },
  ".cm-deletedLine::before": { content: '"−"', position: "absolute", left: "0.4rem", color: "var(--bad)" },
  "&.cm-merge-b .cm-changedText": { background: tint("--good", 22) },
  ".cm-deletedChunk": { padding: "0", background: "var(--bad-soft)" },
  "&.cm-merge-b .cm-deletedChunk .cm-deletedText": { background: tint("--bad", 22) },
  ".cm-lint-marker-error": { content: "none", scale: "0.55", borderRadius: "50%", background: "var(--bad)" },
  ".cm-collapsedLines::before, .cm-collapsedLines::after": { content: "none" },
  ".cm-collapsedLines": {
    padding: "0.1rem 0.75rem",
    background: "none",
    color: "var(--text-muted)",
    fontFamily: "var(--font)",
  },
});

export const theme = [chrome, syntaxHighlighting(colours)];
