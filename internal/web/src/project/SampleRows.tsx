import { once, useApi } from "../api/hooks";
import { count } from "../ui/format";
import { ResultTable } from "../ui/ResultTable";
import { Loaded, Notice } from "../ui/States";

export function SampleRows({ node }: { node: string }) {
  return (
    <Loaded
      query={useApi("nodes_sample", { node, limit: 200 }, { ...once, gcTime: 0 })}
      label="Building it from the sample files"
    >
      {({ schema, rows, has_more, sources, warnings }) => (
        <>
          {warnings && <Notice tone="warn">{warnings.join(" ")}</Notice>}
          <ResultTable label="Sample rows" schema={schema} rows={rows} />
          <p className="muted small">
            {has_more ? "The first" : "All"} {count(rows.length, "row")}
            {sources.length > 0 && `, made from ${sources.join(", ")}`}. No warehouse was asked.
          </p>
        </>
      )}
    </Loaded>
  );
}
