import { ArrowDownToLine, Braces, Calculator, Database, Layers, type LucideIcon, Table2, Workflow } from "lucide-react";
import type { PipelineNode } from "../documents/families";

function targetOf({ type, output, context_key }: PipelineNode): string | undefined {
  if (output?.target) return output.target;
  return type === "DQL" || (type === "SCRIPT" && !context_key) ? "caller" : undefined;
}

export function returnsRows(node: PipelineNode): boolean {
  return targetOf(node) === "caller";
}

/** Where a node's rows or its value go, if anywhere. */
export function destinationOf(node: PipelineNode): string | undefined {
  switch (targetOf(node)) {
    case "caller":
      return "result";
    case "datasource":
      return `${node.output?.datasource}.${node.output?.table}`;
    case "context":
      return "values";
    default:
      return node.output?.table ?? node.context_key;
  }
}

/** What a node runs on, or what it runs. */
export function originOf(node: PipelineNode): string | undefined {
  return node.source ?? node.pipeline?.id ?? node.kind ?? node.template?.id;
}

const iconsByType: Record<string, LucideIcon> = { PIPELINE: Workflow, CALCULATOR: Calculator, SCRIPT: Braces };

export function iconOf(node: PipelineNode): LucideIcon {
  if (returnsRows(node)) return Table2;
  if (writesToDatasource(node)) return ArrowDownToLine;
  return iconsByType[node.type ?? ""] ?? (node.source === "tempdb" ? Layers : Database);
}

export function writesToDatasource(node: PipelineNode): boolean {
  return targetOf(node) === "datasource" || ((node.type === "DML" || node.type === "DDL") && node.source !== "tempdb");
}
