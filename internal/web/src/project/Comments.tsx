import { useState } from "react";
import { useAction } from "../api/hooks";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Form, TextArea } from "../ui/Form";
import { Section } from "../ui/Page";
import { ErrorNotice } from "../ui/States";
import { Time } from "../ui/Time";
import { type Proposal, useMayWrite } from "./project";
import "./project.css";

export function Comments({ proposal: { id, comments, status } }: { proposal: Proposal }) {
  const [text, setText] = useState("");
  const comment = useAction("proposals_comment", () => setText(""));
  const mayComment = useMayWrite() && status === "pending";
  if (comments.length === 0 && !mayComment) return null;
  return (
    <Section title="Comments">
      <div className="stack remarks">
        {comments.map(({ author, by_person, time, text }) => (
          <article key={`${time} ${author} ${text}`} className="card stack tight">
            <p className="row small">
              <strong>{author}</strong>
              {!by_person && <Badge tone="accent">agent</Badge>}
              <span className="muted">
                <Time at={time} />
              </span>
            </p>
            <p className="prose">{text}</p>
          </article>
        ))}
        {mayComment && (
          <Form onSubmit={() => comment.mutate({ id, text })}>
            <TextArea label="Your comment" required value={text} onChange={setText} />
            <ErrorNotice error={comment.error} />
            <div className="row">
              <Button type="submit" busy={comment.isPending}>
                Comment
              </Button>
            </div>
          </Form>
        )}
      </div>
    </Section>
  );
}
