import { Link } from "react-router";
import { Code } from "../code/Code";
import { Badge, type Tone } from "../ui/Badge";
import { sentence } from "../ui/format";
import { Notice } from "../ui/States";
import { pipelineOf, shortName } from "./nodeName";
import { Sentences } from "./StoryView";
import type { LinkOf, Review } from "./types";
import "./ReviewView.css";

/** The tone of what became of a node. */
export const changeTones: Record<string, Tone> = {
  added: "good",
  modified: "warn",
  removed: "bad",
  affected: "accent",
};

/** What a change means, node by node, in plain words. */
export function ReviewView({ review }: { review: Review }) {
  return (
    <div className="stack">
      {review.changes ? (
        <div className="review">
          {review.changes.map(({ node, status, findings }) => (
            <article key={node} className="stack tight">
              <h3 className="row">
                {shortName(node)} <Badge tone={changeTones[status]}>{sentence(status)}</Badge>{" "}
                <small className="review-place">{pipelineOf(node)}</small>
              </h3>
              {findings.map(({ topic, text, diff }) => (
                <div key={text + diff} className="review-finding">
                  <span className="muted small">{topic === "whole" ? "" : sentence(topic)}</span>
                  <div className="stack tight">
                    <p>{text}</p>
                    {diff && <Code label="The lines that differ" language="text" text={diff} />}
                  </div>
                </div>
              ))}
            </article>
          ))}
        </div>
      ) : (
        <p>{review.summary}</p>
      )}
      <Sentences title="Rules and the glossary" of={review.definitions} />
      {review.warnings?.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
    </div>
  );
}

/** What did not change itself but may give other rows, the rules that are touched, and who should know. */
export function Reach({
  review: { changes = [], affected = [], rules = [], owners },
  linkOf,
}: {
  review: Review;
  linkOf: LinkOf;
}) {
  // A pipeline stands for its steps, and one that has changed itself is no news.
  const changed = new Set(changes.map(({ node }) => pipelineOf(node)));
  const reached = affected.filter(({ node }) => !pipelineOf(node) && !changed.has(node));
  return (
    <section className="stack tight" aria-label="What it reaches">
      <h3>What it reaches</h3>
      {reached.length + rules.length === 0 && <p className="muted">Nothing else is affected.</p>}
      <ul className="reach">
        {reached.map(({ node, kind, pinned }) => {
          const to = linkOf(node, kind);
          const name = shortName(node);
          return (
            <li key={node}>
              {to ? <Link to={to}>{name}</Link> : name}{" "}
              <span className="muted small">
                {kind}
                {pinned && ", once its pin is moved"}
              </span>
            </li>
          );
        })}
        {rules.map(({ id, name, touched, reason }) => (
          <li key={id}>
            {name} <Badge tone={touched ? "warn" : "neutral"}>rule</Badge>
            <p className="muted small">{reason}</p>
          </li>
        ))}
      </ul>
      {owners && <p className="muted small">Who should know: {owners.join(", ")}</p>}
    </section>
  );
}
