import { Code } from "../code/Code";
import { Diff } from "../code/Diff";
import type { LanguageName } from "../code/languages";
import { changeTones } from "../explain/ReviewView";
import { Badge } from "../ui/Badge";
import { sentence } from "../ui/format";

export function FileDiff({ path, diff, status }: { path: string; diff: string; status?: string }) {
  return (
    <div className="stack tight">
      <div className="row">
        <code>{path}</code>
        {status && <Badge tone={changeTones[status]}>{sentence(status)}</Badge>}
      </div>
      <Lines path={path} diff={diff} />
    </div>
  );
}

function Lines({ path, diff }: { path: string; diff: string }) {
  const language: LanguageName = path.endsWith(".sql") ? "sql" : /\.ya?ml$/.test(path) ? "yaml" : "text";
  const [before, after] = [side(diff, "-"), side(diff, "+")];
  if (!diff) return <p className="muted">It is like this already.</p>;
  if (!before) return <Code label={path} language={language} text={after} />;
  return <Diff label={path} language={language} before={before} after={after} />;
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
