import { Inbox } from "lucide-react";
import { families } from "../documents/families";
import type { Right } from "../session/session";
import type { Destination } from "./Shell";

/** The sidebar of a workspace. A destination is shown to those who have its right. */
export const navigation: { title?: string; destinations: (Destination & { right: Right })[] }[] = [
  { destinations: [{ to: "/releases", label: "Releases", icon: Inbox, right: "release_requests_list" }] },
  {
    title: "Build",
    destinations: families.map(({ path, title, icon, prefix }) => ({
      to: path,
      label: title,
      icon,
      right: `${prefix}s_list`,
    })),
  },
  {
    title: "Operate",
    destinations: [],
  },
  {
    title: "Workspace",
    destinations: [],
  },
];
