import type { Output } from "../api/client";

/** A node of the graph, a dbt model or a step of a pipeline, with its story and its columns. */
export type Explanation = Omit<Output<"graph_explain">, "steps">;
export type Story = Explanation["story"];
export type Review = Output<"proposals_preview">["review"];

/** Says where a node of the graph has its page, if it has one. */
export type LinkOf = (node: string, kind: string) => string | undefined;
