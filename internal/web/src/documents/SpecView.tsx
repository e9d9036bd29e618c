import { Code } from "../code/Code";
import type { Subject } from "./families";
import { specText } from "./spec";

export default function SpecView({ family, document }: Subject) {
  return <Code label="Definition" language="yaml" text={specText(family, document.definition)} />;
}
