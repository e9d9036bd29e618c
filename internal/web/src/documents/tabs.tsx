import { lazy } from "react";
import type { Tab } from "../ui/Tabs";
import type { Subject } from "./families";
import { UsedBy } from "./UsedBy";

const PipelineOverview = lazy(() => import("../pipelines/PipelineOverview"));
const PipelineStory = lazy(() => import("../pipelines/PipelineStory"));
const TemplateOverview = lazy(() => import("./TemplateOverview"));
const DashboardView = lazy(() => import("../dashboards/DashboardView"));
const Spec = lazy(() => import("./SpecView"));
const Versions = lazy(() => import("./Versions"));

/** The tabs of a document's page. All but Versions are about the body that is shown. */
export function tabsOf(working: Subject, shown: Subject): (Tab | false)[] {
  const { prefix } = shown.family;
  return [
    prefix === "pipeline" && {
      id: "graph",
      label: "Graph",
      content: <PipelineOverview key={shown.document.hash} {...shown} />,
    },
    prefix === "pipeline" && { id: "story", label: "Story", content: <PipelineStory {...shown} /> },
    prefix === "template" && {
      id: "body",
      label: "Body",
      content: <TemplateOverview key={shown.document.hash} {...shown} />,
    },
    prefix === "dashboard" && {
      id: "view",
      label: shown.document.state === "DRAFT" ? "Preview" : "Dashboard",
      content: <DashboardView key={shown.document.hash} id={shown.id} version={shown.document.version} />,
    },
    { id: "definition", label: "Definition", content: <Spec {...shown} /> },
    { id: "versions", label: "Versions", content: <Versions {...working} /> },
    prefix !== "dashboard" && { id: "used-by", label: "Used by", content: <UsedBy {...working} /> },
  ];
}
