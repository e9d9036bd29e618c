import { useState } from "react";
import type { Subject } from "../documents/families";
import { ColumnLineage } from "../explain/ColumnLineage";
import { StoryView } from "../explain/StoryView";
import { Checkbox } from "../ui/Form";
import { Section } from "../ui/Page";
import { Loaded } from "../ui/States";
import { graphOf, useExplanation } from "./useExplanation";

export default function PipelineStory(subject: Subject) {
  const [business, setBusiness] = useState(false);
  return (
    <Loaded query={useExplanation(subject, business)}>
      {(explanation) => (
        <>
          <StoryView story={explanation.story} />
          <Checkbox label="Use the glossary's business wording" checked={business} onChange={setBusiness} />
          {explanation.columns.length > 0 && (
            <Section title="The result's columns">
              <ColumnLineage of={explanation} graph={graphOf(subject)} />
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}
