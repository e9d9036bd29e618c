import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Box, Columns3, type LucideIcon } from "lucide-react";
import { call } from "../api/client";
import { type Family, families, pathOf, titleOf } from "../documents/families";
import { shortName } from "../explain/nodeName";
import { pageOfNode } from "../explain/pageOfNode";
import { useMay } from "../session/session";
import { navigation } from "../shell/navigation";

export interface Hit {
  to: string;
  title: string;
  note?: string;
  icon: LucideIcon;
}

async function documentsOf(family: Family, q: string, signal: AbortSignal): Promise<Hit[]> {
  const { items } = await call(`${family.prefix}s_list`, { q, limit: 6 }, signal);
  return items.map((entry) => ({
    to: pathOf({ kind: entry.kind, id: entry.id }),
    title: titleOf(entry),
    note: `${family.noun} ${entry.id}`,
    icon: family.icon,
  }));
}

/** What only the graph knows: nodes, tables, columns, endpoints and schedules. */
async function partsOf(q: string, signal: AbortSignal): Promise<Hit[]> {
  const { items } = await call("graph_search", { q, drafts: true, limit: 20 }, signal);
  return items
    .filter(({ kind }) => !families.some(({ prefix }) => prefix === kind))
    .map(({ node, kind, column }) => ({
      to: pageOfNode(node, kind),
      title: column ?? shortName(node),
      note: column ? `column of ${node}` : `${kind === "model" ? "node" : kind} ${node}`,
      icon: column ? Columns3 : Box,
    }));
}

/** The documents, their parts and the pages that some text finds. Without any text, that is every page. */
export function useHits(text: string) {
  const may = useMay();
  const pages = navigation
    .flatMap(({ destinations }) => destinations)
    .filter(({ label, right }) => may(right) && label.toLowerCase().includes(text.toLowerCase()))
    .map(({ to, label, icon }): Hit => ({ to, title: label, icon }));
  return useQuery({
    queryKey: ["search", text],
    queryFn: async ({ signal }) => {
      if (!text) return pages;
      const documents = families
        .filter(({ prefix }) => may(`${prefix}s_list`))
        .map((family) => documentsOf(family, text, signal));
      return (await Promise.all([pages, ...documents, partsOf(text, signal)])).flat();
    },
    placeholderData: keepPreviousData,
  });
}
