import { ChartColumn, FileCode, LayoutDashboard, type LucideIcon, SlidersHorizontal, Workflow } from "lucide-react";
import { useLocation } from "react-router";
import type { Output } from "../api/client";
import type { definitions } from "../api/operations.gen";

/** One of the kinds that have drafts and releases. Their operations differ only in their prefix. */
export interface Family {
  prefix: keyof typeof definitions;
  kind: string;
  /** Where its pages are. */
  path: string;
  noun: string;
  title: string;
  purpose: string;
  icon: LucideIcon;
}

export const pipelines: Family = {
  prefix: "pipeline",
  kind: "Pipeline",
  path: "/pipelines",
  noun: "pipeline",
  title: "Pipelines",
  purpose: "A pipeline is a graph of SQL statements that joins data across databases.",
  icon: Workflow,
};

export const families: Family[] = [
  pipelines,
  {
    prefix: "template",
    kind: "Template",
    path: "/templates",
    noun: "template",
    title: "Templates",
    purpose: "A template is a statement, a library of macros or a script, which pipelines pin by version.",
    icon: FileCode,
  },
  {
    prefix: "dashboard",
    kind: "Dashboard",
    path: "/dashboards",
    noun: "dashboard",
    title: "Dashboards",
    purpose: "A dashboard shows the rows of pipelines as charts, tables and figures.",
    icon: LayoutDashboard,
  },
  {
    prefix: "visualization",
    kind: "Visualization",
    path: "/visualizations",
    noun: "visualization",
    title: "Visualizations",
    purpose: "A visualization is a chart, a table or a figure that dashboards share.",
    icon: ChartColumn,
  },
  {
    prefix: "parameter_set",
    kind: "ParameterSet",
    path: "/parameter-sets",
    noun: "parameter set",
    title: "Parameter sets",
    purpose: "A parameter set is a dashboard's filters, whose choices may depend on each other.",
    icon: SlidersHorizontal,
  },
];

export type Document = Output<`${Family["prefix"]}s_get`>;
export type Definition = Document["definition"];
export type PipelineDefinition = Output<"pipelines_get">["definition"];
export type PipelineNode = NonNullable<PipelineDefinition["nodes"]>[number];
export type TemplateDefinition = Output<"templates_get">["definition"];

/** A working copy or one of its versions, with its family. */
export interface Subject {
  family: Family;
  id: string;
  document: Document;
}

export function familyOf(kind: string | undefined): Family {
  return families.find((family) => family.kind === kind) ?? pipelines;
}

/** The family whose page is open. */
export function useFamily(): Family {
  const { pathname } = useLocation();
  return families.find(({ path }) => `${pathname}/`.startsWith(`${path}/`)) ?? pipelines;
}

/** The page of a working copy, or of one of its versions. */
export function pathOf({ kind, id = "", version }: { kind?: string; id?: string; version?: number }): string {
  const page = `${familyOf(kind).path}/${id.replaceAll("/", ".").replaceAll("_", "-")}`;
  return version ? `${page}?version=${version}` : page;
}

export function titleOf({ display_name, id = "" }: { display_name?: string; id?: string }): string {
  return display_name || id.slice(id.lastIndexOf("/") + 1);
}
