import { merge } from "node-diff3";
import { parseJson, toJson } from "../api/json";
import { Diff } from "../code/Diff";
import type { Document, Family } from "../documents/families";
import { specText } from "../documents/spec";
import { Actor } from "../ui/Actor";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Time } from "../ui/Time";
import { parse } from "./parse";
import type { Base } from "./useEdit";

interface Props {
  family: Family;
  base: Base;
  mine: string;
  theirs: Document;
  /** Is given the text to go on with, on top of their body. */
  onResolve: (text: string, base: Base) => void;
  onClose: () => void;
}

/** Someone else has saved first. Neither choice saves anything, so the result can be read before it is. */
export function Conflict({ family, base, mine, theirs, onResolve, onClose }: Props) {
  const { user, surface, time } = theirs.edited_by;
  const next = { hash: theirs.hash, text: specText(family, theirs.definition) };
  // The base is laid out as their body is, numbers included, so that only what they changed shows as theirs.
  const before = specText(family, parseJson(toJson(parse(family, base.text).definition)));
  const merged = merge(mine.split("\n"), before.split("\n"), next.text.split("\n"));
  return (
    <Dialog title="Someone else has changed this draft" wide onClose={onClose}>
      <div className="stack">
        <p>
          <Actor user={user} surface={surface} /> saved this <Time at={time} />. Your text is not saved yet, and none of
          it is lost.{" "}
          {merged.conflict && "You both changed the same lines, so a merge shows both there, between markers."}
        </p>
        <Diff label="Their edit" language="yaml" before={before} after={next.text} />
        <footer className="row">
          <Button onClick={() => onResolve(mine, next)}>Keep only mine</Button>
          <Button variant="primary" onClick={() => onResolve(merged.result.join("\n"), next)}>
            Merge into mine
          </Button>
        </footer>
      </div>
    </Dialog>
  );
}
