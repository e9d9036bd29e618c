import type { Output } from "../api/client";

export type Datasource = Output<"datasources_get">;

interface Dialect {
  label: string;
  /** The schemes of its URLs, and an example of one, if it has a server. */
  schemes?: string[];
  url?: string;
  /** An example of a path, if it can be among the workspace's files. */
  path?: string;
}

export const dialects: Record<string, Dialect> = {
  postgres: { label: "PostgreSQL", schemes: ["postgres", "postgresql"], url: "postgres://user:password@host/database" },
  mysql: { label: "MySQL or MariaDB", schemes: ["mysql", "mariadb"], url: "mysql://user:password@host/database" },
  trino: { label: "Trino", schemes: ["trino"], url: "trino://user@host:8443/catalog/schema" },
  sqlite: { label: "SQLite", path: "shop.sqlite" },
  duckdb: { label: "DuckDB", path: "marts/sales.duckdb" },
  lake: { label: "Lake", schemes: ["s3"], url: "s3://key:secret@bucket/folder", path: "lake" },
};

export function dialectLabel({ dialect = "" }: Datasource): string {
  return dialects[dialect]?.label ?? dialect;
}

export function dialectOf(url: string): string | undefined {
  const scheme = url.trim().split("://")[0]?.toLowerCase() ?? "";
  return Object.keys(dialects).find((name) => dialects[name]?.schemes?.includes(scheme));
}

export const writers = [
  { value: "never", label: "Nobody" },
  { value: "released", label: "Released pipelines" },
  { value: "always", label: "Drafts too" },
];

export function writersLabel({ writes = "released" }: Datasource): string | undefined {
  return writers.find(({ value }) => value === writes)?.label;
}
