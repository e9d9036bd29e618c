import { Notice } from "../ui/States";
import type { Story } from "./types";
import "./StoryView.css";

/** What a model, a node or a pipeline does, in plain words. */
export function StoryView({ story }: { story: Story }) {
  const rules = story.rules?.map(({ name, owner }) => (owner ? `${name} (${owner})` : name));
  return (
    <div className="stack story">
      <p className="story-summary">{story.summary}</p>
      {story.warnings?.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
      {story.steps && (
        <ol className="story-steps">
          {story.steps.map(({ name, sentences }) => (
            <li key={name}>
              <strong>{name}</strong>
              <p>{sentences.join(" ")}</p>
            </li>
          ))}
        </ol>
      )}
      <Sentences title="Parameters" of={story.parameters} />
      <Sentences title="Filters" of={story.filters} />
      <Sentences title="Output" of={story.writes} />
      <Sentences title="Checks" of={story.checks} />
      <Sentences title="Business rules" of={rules} />
    </div>
  );
}

export function Sentences({ title, of }: { title: string; of: string[] | undefined }) {
  if (!of?.length) return null;
  return (
    <div>
      <h3>{title}</h3>
      <ul className="sentences">
        {[...new Set(of)].map((sentence) => (
          <li key={sentence}>{sentence}</li>
        ))}
      </ul>
    </div>
  );
}
