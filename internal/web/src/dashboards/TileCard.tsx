import { ChartColumn, Table2 } from "lucide-react";
import { type CSSProperties, lazy, Suspense, useState } from "react";
import { IconButton } from "../ui/Button";
import { Notice } from "../ui/States";
import { Kpi } from "./Kpi";
import type { Tile, TileAnswer } from "./protocol";
import { RowsTable } from "./RowsTable";

const Chart = lazy(() => import("./chart/Chart"));

interface Props {
  tile: Tile;
  answer: TileAnswer | undefined;
  waiting: boolean;
}

export function TileCard({ tile, answer, waiting }: Props) {
  // A chart draws doubles. Its rows have every digit, and a screen reader can read them.
  const [asRows, setAsRows] = useState(false);
  const { column, row, width, height } = tile;
  const place = { "--area": `${row} / ${column} / span ${height} / span ${width}`, "--rows": height } as CSSProperties;
  return (
    <section className="tile card" style={place} data-kind={tile.kind} aria-label={tile.title} aria-busy={waiting}>
      <header>
        <div className="grow">
          <h3 className="truncate" title={tile.title}>
            {tile.title}
          </h3>
          {tile.description && (
            <p className="muted small truncate" title={tile.description}>
              {tile.description}
            </p>
          )}
        </div>
        {waiting && <span className="spinner muted" />}
        {tile.kind === "plotly" && (
          <IconButton
            icon={asRows ? ChartColumn : Table2}
            label={asRows ? "Show the chart" : "Show the rows"}
            onClick={() => setAsRows(!asRows)}
          />
        )}
      </header>
      <div className="tile-body">
        {answer ? (
          <Content tile={tile} answer={answer} asRows={asRows} />
        ) : (
          !waiting && <p className="tile-note">Not loaded</p>
        )}
      </div>
    </section>
  );
}

function Content({ tile, answer, asRows }: { tile: Tile; answer: TileAnswer; asRows: boolean }) {
  if (answer.error) return <Notice tone="bad">{answer.error.message}</Notice>;
  if (answer.rows.length === 0) return <p className="tile-note">No rows</p>;
  if (tile.kpi) return <Kpi {...tile.kpi} data={answer} />;
  if (tile.table || asRows) return <RowsTable {...tile.table} label={tile.title} data={answer} />;
  return (
    <Suspense>
      <Chart label={tile.title} figure={answer.figure} />
    </Suspense>
  );
}
