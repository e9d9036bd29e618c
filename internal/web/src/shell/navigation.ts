import { Workflow } from "lucide-react";
import type { Right } from "../session/session";
import type { Destination } from "./Shell";

/** The sidebar of a workspace. A destination is shown to those who have its right. */
export const navigation: { title: string; destinations: (Destination & { right: Right })[] }[] = [
  {
    title: "Build",
    destinations: [{ to: "/pipelines", label: "Pipelines", icon: Workflow, right: "pipelines_list" }],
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
