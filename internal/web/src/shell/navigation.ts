import { Activity, CalendarClock, Database, Globe, Inbox, KeyRound, ScrollText } from "lucide-react";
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
    destinations: [
      { to: "/runs", label: "Runs", icon: Activity, right: "executions_list" },
      { to: "/schedules", label: "Schedules", icon: CalendarClock, right: "schedules_list" },
      { to: "/endpoints", label: "Endpoints", icon: Globe, right: "endpoints_list" },
    ],
  },
  {
    title: "Workspace",
    destinations: [
      { to: "/datasources", label: "Datasources", icon: Database, right: "datasources_list" },
      { to: "/keys", label: "Keys", icon: KeyRound, right: "keys_list" },
      { to: "/audit", label: "Audit log", icon: ScrollText, right: "audit_list" },
    ],
  },
];
