import type { Crumb } from "../ui/Page";
import type { Family } from "./families";

export function folderPath(family: Family, folder: string): string {
  return `${family.path}?folder=${folder}`;
}

/** The way down to an id or a folder: its family, and then each folder that it is in. */
export function crumbsOf(family: Family, id: string): Crumb[] {
  const folders = id.split("/").slice(0, -1);
  return [
    { label: family.title, to: family.path },
    ...folders.map((label, index) => ({ label, to: folderPath(family, folders.slice(0, index + 1).join("/")) })),
  ];
}
