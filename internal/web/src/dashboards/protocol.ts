import type { Output } from "../api/client";
import type { ResultColumn } from "../ui/cell";

export type Configuration = Output<"dashboards_config">;
export type Tile = Configuration["tiles"][number];
export type NumberFormat = NonNullable<NonNullable<Tile["kpi"]>["format"]>;

export type Evaluation = Output<"dashboards_parameters">;
export type Filter = Evaluation["parameters"][number];

/** What a tile shows. */
export interface TileData {
  schema: ResultColumn[];
  rows: unknown[][];
  figure?: unknown;
}

export type TileAnswer = { tile: string; error?: { code: string; message: string } } & TileData;

/** The events of a refresh that the page acts on. OpenAPI does not describe a stream's. */
export type RefreshEvent =
  | { type: "parameters_resolved"; data: Evaluation }
  | { type: "visualization_data" | "visualization_failed"; data: TileAnswer }
  | { type: "refresh_completed"; data: { status: string; duration_ms: number } };

export function columnOf({ schema }: TileData, name: string | undefined) {
  const place = schema.findIndex((column) => column.name === name);
  const column = schema[place];
  return column && { column, place };
}
