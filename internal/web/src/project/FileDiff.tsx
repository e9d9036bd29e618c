import { Diff } from "../code/Diff";
import type { LanguageName } from "../code/languages";
import { changeTones } from "../explain/ReviewView";
import { Badge } from "../ui/Badge";
import { sentence } from "../ui/format";

export function FileDiff({ path, diff, status }: { path: string; diff: string; status?: string }) {
  const language: LanguageName = path.endsWith(".sql") ? "sql" : /\.ya?ml$/.test(path) ? "yaml" : "text";
  return (
    <div className="stack tight">
      <div className="row">
        <code>{path}</code>
        {status && <Badge tone={changeTones[status]}>{sentence(status)}</Badge>}
      </div>
      {diff ? (
        <Diff label={path} language={language} before={side(diff, "-")} after={side(diff, "+")} />
      ) : (
        <p className="muted">It is like this already.</p>
      )}
    </div>
  );
}

/** One side of a unified diff's hunks, with a mark where lines are left out between them. */
function side(diff: string, sign: "-" | "+"): string {
  const hunks = diff.split(/^@@.*\n/m).slice(1);
  const linesOf = (hunk: string) => hunk.split("\n").filter((line) => line[0] === " " || line[0] === sign);
  return hunks
    .map((hunk) =>
      linesOf(hunk)
        .map((line) => line.slice(1))
        .join("\n"),
    )
    .join("\n⋯\n");
}
