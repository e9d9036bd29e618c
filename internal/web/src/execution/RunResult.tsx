import { useMutation } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, Download } from "lucide-react";
import { useState } from "react";
import { download } from "../api/client";
import { hasStatus } from "../api/error";
import { useApi } from "../api/hooks";
import { useMay, useSession } from "../session/session";
import { Button, IconButton } from "../ui/Button";
import { count, number } from "../ui/format";
import { ResultTable } from "../ui/ResultTable";
import { Empty, ErrorNotice, Loading } from "../ui/States";
import { Time } from "../ui/Time";
import { useResultRows } from "./useResultRows";

/** A browser cannot make an element tall enough for many more rows. */
const pageRows = 100_000;
const formats = { csv: "CSV", parquet: "Parquet", arrow: "Arrow" };

/** A run's rows, with downloads, or nothing if it has none. */
export function RunResult({ id }: { id: string }) {
  const run = useApi("executions_get", { id }).data;
  const { user } = useSession();
  const may = useMay();
  const [offset, setOffset] = useState(0);
  if (!run?.result) return null;
  if (run.requested_by !== user && !may("execution.read_others")) {
    return (
      <Empty title={count(run.result.rows, "row")}>Only whoever started a run, or an admin, may read its rows.</Empty>
    );
  }
  const name = run.pipeline?.id?.split("/").at(-1) ?? id;
  return (
    <ResultPage
      key={`${id} ${offset}`}
      id={id}
      name={name}
      total={run.result.rows}
      offset={offset}
      onMove={setOffset}
    />
  );
}

interface PageProps {
  id: string;
  name: string;
  total: number;
  offset: number;
  onMove: (offset: number) => void;
}

function ResultPage({ id, name, total, offset, onMove }: PageProps) {
  const end = Math.min(offset + pageRows, total);
  const { first, rows, onRange, error } = useResultRows(id, offset, end - offset);
  const save = useMutation({
    mutationFn: (format: string) => download("executions_get_result", { id, format }, `${name}.${format}`),
  });
  if (hasStatus(error, 410)) return <Empty title="The rows are no longer kept">Run it again to see them.</Empty>;
  if (!first) return error ? <ErrorNotice error={error} /> : <Loading />;
  return (
    <div className="stack tight">
      <ErrorNotice error={error ?? save.error} />
      <ResultTable label="Result" schema={first.schema} rows={rows} offset={offset} onRange={onRange} />
      <div className="row spread small muted">
        <div className="row">
          {total > pageRows && (
            <>
              <IconButton
                icon={ChevronLeft}
                label="Previous page"
                disabled={offset === 0}
                onClick={() => onMove(offset - pageRows)}
              />
              <IconButton icon={ChevronRight} label="Next page" disabled={end === total} onClick={() => onMove(end)} />
              {number(offset + 1)} to {number(end)} of
            </>
          )}
          <span>
            {count(total, "row")}, expiring <Time at={first.expires_at} />
          </span>
        </div>
        <div className="row">
          {Object.entries(formats).map(([format, label]) => (
            <Button
              key={format}
              variant="quiet"
              icon={Download}
              busy={save.isPending && save.variables === format}
              onClick={() => save.mutate(format)}
            >
              {label}
            </Button>
          ))}
        </div>
      </div>
    </div>
  );
}
