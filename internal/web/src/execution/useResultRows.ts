import { type UseQueryResult, useQueries } from "@tanstack/react-query";
import { useCallback, useMemo, useState } from "react";
import { call } from "../api/client";
import { once } from "../api/hooks";
import { useDebounced } from "../ui/useDebounced";

const blockRows = 1000;

/** Reads a block whole. The server may end a page early, by its size in bytes. */
async function readBlock(id: string, offset: number, signal: AbortSignal) {
  const block = await call("executions_get_result", { id, offset, limit: blockRows }, signal);
  for (let more = block.has_more; more && block.rows.length < blockRows; ) {
    const rest = { id, offset: offset + block.rows.length, limit: blockRows - block.rows.length };
    const page = await call("executions_get_result", rest, signal);
    block.rows.push(...page.rows);
    more = page.has_more;
  }
  return block;
}

function combine(results: UseQueryResult<Awaited<ReturnType<typeof readBlock>>>[]) {
  return {
    blocks: results.flatMap(({ data }) => data ?? []),
    error: results.find(({ error }) => error)?.error,
  };
}

/** A stretch of a stored result, as a sparse array. Its first rows, and those that onRange names, are fetched. */
export function useResultRows(id: string, offset: number, length: number) {
  const [inSight, setInSight] = useState(0);
  const onRange = useCallback(
    (first: number, last: number) => setInSight(Math.round((first + last) / 2 / blockRows)),
    [],
  );
  // A drag of the scroll bar fetches only where it rests: the blocks on both sides of the nearest boundary.
  const boundary = useDebounced(inSight, 40);
  const wanted = [...new Set([0, boundary - 1, boundary])].filter(
    (block) => block >= 0 && block * blockRows < Math.max(length, 1),
  );
  const { blocks, error } = useQueries({
    queries: wanted.map((block) => ({
      queryKey: ["result", id, offset + block * blockRows],
      queryFn: ({ signal }: { signal: AbortSignal }) => readBlock(id, offset + block * blockRows, signal),
      structuralSharing: false,
      ...once,
    })),
    combine,
  });
  const rows = useMemo(() => {
    const sparse = new Array<unknown>(length);
    for (const block of blocks) {
      for (const [index, row] of block.rows.entries()) sparse[block.offset - offset + index] = row;
    }
    return sparse;
  }, [blocks, offset, length]);
  return { first: blocks[0], rows, onRange, error };
}
