import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { call } from "../api/client";
import type { Family } from "../documents/families";
import { useDebounced } from "../ui/useDebounced";
import { markOf, parse } from "./parse";

const pause = 350;

/** Has the server judge the text whenever the typing pauses. The verdict names the text that it is about. */
export function useProblems(family: Family, id: string, text: string) {
  const subject = useDebounced(
    useMemo(() => ({ id, text }), [id, text]),
    pause,
  );
  return useQuery({
    queryKey: ["problems", family.kind, subject],
    queryFn: async ({ signal }) => {
      const { yaml, definition, marks } = parse(family, subject.text);
      const problems = definition
        ? (await call(`${family.prefix}s_validate`, { id: subject.id, definition }, signal)).problems
        : [];
      const ofText = problems.filter(({ path }) => path !== "id");
      return {
        text: subject.text,
        marks: [...marks, ...ofText.map((problem) => markOf(yaml, problem))].sort((a, b) => a.from - b.from),
        ofId: problems.find(({ path }) => path === "id")?.message,
        valid: ofText.length === 0 ? definition : undefined,
      };
    },
    placeholderData: keepPreviousData,
    structuralSharing: false,
    gcTime: 0,
  });
}
