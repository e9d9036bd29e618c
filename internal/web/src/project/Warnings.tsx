import type { Output } from "../api/client";
import { Disclosure } from "../ui/Disclosure";
import { Notice } from "../ui/States";

/** What could not be read, or is known only in part. */
export function Warnings({ title, of }: { title: string; of: Output<"graph_get">["warnings"] }) {
  if (of.length === 0) return null;
  return (
    <Notice tone="warn">
      <Disclosure summary={title}>
        <ul>
          {[...new Set(of.map(({ node, path, message }) => [path ?? node, message].filter(Boolean).join(": ")))].map(
            (line) => (
              <li key={line}>{line}</li>
            ),
          )}
        </ul>
      </Disclosure>
    </Notice>
  );
}
