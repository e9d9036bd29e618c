import { keepPreviousData } from "@tanstack/react-query";
import { useApi } from "../api/hooks";
import type { Subject } from "../documents/families";

export function useExplanation({ id, document }: Subject, business = false) {
  return useApi(
    "pipelines_explain",
    { id, version: document.version, business },
    { placeholderData: keepPreviousData },
  );
}

/** Which of the workspace's graphs has this body in it. */
export function graphOf({ document }: Subject) {
  if (document.state === "DRAFT") return "drafts";
  return document.version === document.current_version ? "releases" : "none";
}
