import { useEffect, useMemo, useState } from "react";
import type { Output } from "../api/client";
import { events } from "../api/events";
import { isPassing, queryClient, queryOf, useApi } from "../api/hooks";

export type Run = Output<"executions_get">;
export type NodeStatus = NonNullable<Run["nodes"]>[number];

const reconnectAfter = 1000;

export function isUnderWay(run: Pick<Run, "phase"> | undefined): boolean {
  return run?.phase === "PENDING" || run?.phase === "RUNNING";
}

/** Follows a run to its end. A stream that breaks is taken up again where it stopped. */
async function follow(id: string, signal: AbortSignal, onEvent: (node?: NodeStatus) => void) {
  let last = 0;
  while (!signal.aborted) {
    try {
      const input = { id, "Last-Event-ID": last, "DP-Result-Page-Rows": 1 };
      for await (const event of events<{ node?: NodeStatus; outcome?: unknown }>("executions_events", input, signal)) {
        if (event.data.outcome) return;
        last = Number(event.id);
        onEvent(event.data.node);
      }
    } catch (error) {
      if (!isPassing(error)) return;
    }
    await new Promise((resume) => setTimeout(resume, reconnectAfter));
  }
}

/** Reads a run, if there is an id. While it is under way, its phase and its nodes are live. */
export function useRun(id: string) {
  const { data: stored, error, refetch } = useApi("executions_get", { id }, { enabled: id !== "" });
  const [live, setLive] = useState<{ id: string; nodes: Map<string, NodeStatus> }>();
  const underWay = isUnderWay(stored);
  useEffect(() => {
    if (!underWay) return;
    const following = new AbortController();
    const nodes = new Map<string, NodeStatus>();
    void follow(id, following.signal, (node) => {
      if (node) nodes.set(node.id, node);
      setLive({ id, nodes });
    }).then(() => queryClient.invalidateQueries(queryOf("executions_get", { id })));
    return () => following.abort();
  }, [id, underWay]);
  const data = useMemo(
    (): Run | undefined =>
      stored && underWay && live?.id === id ? { ...stored, phase: "RUNNING", nodes: [...live.nodes.values()] } : stored,
    [stored, underWay, live, id],
  );
  return { data, error, refetch };
}
