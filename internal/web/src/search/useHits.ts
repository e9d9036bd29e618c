import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { LucideIcon } from "lucide-react";
import { call } from "../api/client";
import { type Family, families, pathOf, titleOf } from "../documents/families";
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

/** The documents and the pages that some text finds. Without any text, that is every page. */
export function useHits(text: string) {
  const may = useMay();
  const pages = navigation
    .flatMap(({ destinations }) => destinations)
    .filter(({ label, right }) => may(right) && label.toLowerCase().includes(text.toLowerCase()))
    .map(({ to, label, icon }): Hit => ({ to, title: label, icon }));
  return useQuery({
    queryKey: ["search", text],
    queryFn: async ({ signal }) => {
      const searched = families.filter(({ prefix }) => text && may(`${prefix}s_list`));
      return [...(await Promise.all(searched.map((family) => documentsOf(family, text, signal)))).flat(), ...pages];
    },
    placeholderData: keepPreviousData,
  });
}
