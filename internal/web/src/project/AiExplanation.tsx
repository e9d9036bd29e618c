import { Sparkles } from "lucide-react";
import { useAction } from "../api/hooks";
import { Sentences } from "../explain/StoryView";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/States";
import { useProject } from "./project";

/** A language model's reading of a node. It is asked for only by a click, since that sends the SQL away. */
export function AiExplanation({ node }: { node: string }) {
  const project = useProject();
  const explain = useAction("ai_explain");
  if (!project?.ai || !project.signed_in) return null;
  if (explain.data) {
    return (
      <section className="card stack tight" aria-label="AI explanation">
        <p className="prose">{explain.data.summary}</p>
        <Sentences title="Steps" of={explain.data.steps} />
        <p className="muted small">
          Written by {explain.data.model}, which can be wrong. The story above is worked out.
        </p>
      </section>
    );
  }
  return (
    <>
      <ErrorNotice error={explain.error} />
      <div className="row">
        <Button icon={Sparkles} busy={explain.isPending} onClick={() => explain.mutate({ node })}>
          Explain with AI
        </Button>
        <span className="muted small">It sends the SQL and the story to Anthropic, and no rows.</span>
      </div>
    </>
  );
}
