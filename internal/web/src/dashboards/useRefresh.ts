import { useEffect, useReducer, useRef, useState } from "react";
import type { Input } from "../api/client";
import { failureOf } from "../api/error";
import { events } from "../api/events";
import { queryClient } from "../api/hooks";
import type { Evaluation, RefreshEvent, TileAnswer } from "./protocol";

interface Progress {
  /** The latest filters, which an earlier refresh may have brought. */
  evaluation?: Evaluation;
  evaluated: boolean;
  answers: ReadonlyMap<string, TileAnswer>;
  /** What the tiles showed before. They go on showing it, dimmed, for as long as they wait. */
  earlier: ReadonlyMap<string, TileAnswer>;
  end?: { status: string; duration_ms?: number; error?: unknown };
}

type Step = RefreshEvent | { type: "begun" } | { type: "broken"; data: NonNullable<Progress["end"]> };

const atFirst: Progress = { evaluated: false, answers: new Map(), earlier: new Map() };

function advance(progress: Progress, step: Step): Progress {
  switch (step.type) {
    case "begun":
      return {
        ...atFirst,
        evaluation: progress.evaluation,
        earlier: new Map([...progress.earlier, ...progress.answers]),
      };
    case "parameters_resolved":
      return { ...progress, evaluation: step.data, evaluated: true };
    case "visualization_data":
    case "visualization_failed":
      return { ...progress, answers: new Map(progress.answers).set(step.data.tile, step.data) };
    case "refresh_completed":
    case "broken":
      return { ...progress, earlier: new Map(), end: progress.end ?? step.data };
    default:
      return progress;
  }
}

async function follow(request: Input<"dashboards_refresh">, signal: AbortSignal, take: (step: Step) => void) {
  take({ type: "begun" });
  try {
    for await (const event of events("dashboards_refresh", request, signal)) {
      if (signal.aborted) return;
      take(event as RefreshEvent);
      if (event.type === "refresh_completed") return;
    }
    throw new Error("The connection ended before the dashboard was complete.");
  } catch (error) {
    if (signal.aborted) return;
    take({ type: "broken", data: { status: "FAILED", error } });
    if (failureOf(error)?.code === "dashboard.runtime.configuration_stale") {
      await queryClient.invalidateQueries({ queryKey: ["dashboards_config"] });
    }
  }
}

/** Refreshes a dashboard whenever the request changes. Closing a stream is what aborts its queries. */
export function useRefresh(request: Input<"dashboards_refresh">) {
  const [progress, take] = useReducer(advance, atFirst);
  const [round, setRound] = useState(0);
  const underWay = useRef<AbortController>(null);
  const wanted = JSON.stringify([request, round]);
  useEffect(() => {
    const refresh = new AbortController();
    underWay.current = refresh;
    void follow(JSON.parse(wanted)[0], refresh.signal, take);
    return () => refresh.abort();
  }, [wanted]);
  const stop = () => {
    underWay.current?.abort();
    take({ type: "broken", data: { status: "ABORTED" } });
  };
  return { ...progress, stop, again: () => setRound(round + 1) };
}

export type Refresh = ReturnType<typeof useRefresh>;
