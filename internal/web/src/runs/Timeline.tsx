import { useEffect, useState } from "react";
import { Link } from "react-router";
import { isUnderWay, type NodeStatus, type Run } from "../execution/useRun";
import { Badge, Status, toneOf } from "../ui/Badge";
import { count, duration } from "../ui/format";
import "./Timeline.css";

/** When each node ran, as bars on one scale, in the order in which they started. */
export function Timeline({ run, nodes }: { run: Run; nodes: NodeStatus[] }) {
  const now = useNow(isUnderWay(run));
  const spans = nodes.map((node) => spanOf(node, now)).sort((a, b) => a.start - b.start || 0);
  const started = spans.filter(({ start }) => Number.isFinite(start));
  const origin = started[0]?.start ?? 0;
  const whole = Math.max(1, ...started.map(({ start, length }) => start + length - origin));
  const share = (milliseconds: number) => `${(100 * milliseconds) / whole}%`;
  return (
    <ol className="timeline">
      {spans.map(({ node, start, length }) => (
        <li key={node.id} data-tone={toneOf(node.phase)}>
          <span className="row">
            <span className="truncate" title={node.id}>
              {node.child ? <Link to={`/runs/${node.child}`}>{node.id}</Link> : node.id}
            </span>
            {node.phase !== "SUCCEEDED" && <Status of={node.phase} />}
            {node.withheld && <Badge tone="accent">Withheld</Badge>}
            {node.attempts && <Badge tone="warn">{count(node.attempts, "attempt")}</Badge>}
          </span>
          <span className="timeline-track">
            {node.started_at && (
              <span
                style={{ left: share(start - origin), width: share(length) }}
                title={`Started after ${duration(start - origin)}`}
              />
            )}
          </span>
          <span>{node.rows && count(node.rows, "row")}</span>
          <span>{node.started_at && duration(length)}</span>
          {node.error && node.phase === "FAILED" && node.id !== run.error?.node && <p>{node.error.message}</p>}
        </li>
      ))}
    </ol>
  );
}

function spanOf(node: NodeStatus, now: number) {
  const start = node.started_at ? Date.parse(node.started_at) : Infinity;
  return { node, start, length: node.phase === "RUNNING" ? Math.max(now - start, 0) : (node.duration_ms ?? 0) };
}

function useNow(ticking: boolean): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (!ticking) return;
    const timer = setInterval(() => setNow(Date.now()), 250);
    return () => clearInterval(timer);
  }, [ticking]);
  return now;
}
