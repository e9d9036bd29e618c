// A small shop, and a released report on it, which most tests start from.

import { manifest, type Workspace } from "./harness";

const tables = `
  CREATE TABLE customers AS
    SELECT n AS id, (ARRAY['amer', 'apac', 'emea', 'latam'])[n % 4 + 1] AS region FROM generate_series(1, 40) n;
  CREATE TABLE orders AS
    SELECT n AS id, n % 40 + 1 AS customer_id, DATE '2026-01-01' + n % 90 AS placed_on,
           CASE WHEN n % 4 < 2 AND n % 7 = 0 THEN 'refunded' ELSE 'paid' END AS status,
           (n * 7919 % 50000 / 100.0)::numeric(9, 2) AS total
    FROM generate_series(1, 1000) n;`;

export const allOrders = "SELECT customer_id, total\nFROM orders\nWHERE placed_on >= :since\n";
export const paidOrders = `${allOrders}  AND status <> 'refunded'\n`;

export function report(orders = allOrders, regions = 4) {
  return {
    display_name: "Revenue by region",
    description: "What each region has sold since a given day.",
    parameters: { since: { type: "DATE", default: "2026-01-01", description: "The first day that counts" } },
    nodes: [
      { id: "orders", type: "DQL", source: "shop", sql: orders, output: { target: "tempdb", table: "orders" } },
      {
        id: "customers",
        type: "DQL",
        source: "shop",
        sql: "SELECT id, region FROM customers",
        output: { target: "tempdb", table: "customers" },
      },
      {
        id: "report",
        type: "DQL",
        source: "tempdb",
        sql: "SELECT region, count(*) AS orders, sum(total) AS revenue\nFROM orders JOIN customers ON id = customer_id\nGROUP BY region\nORDER BY region\n",
        depends_on: ["orders", "customers"],
      },
    ],
    checks: [
      {
        id: "no_negative_orders",
        source: "shop",
        sql: "SELECT count(*) FROM orders WHERE total < 0",
        expected: { value: 0 },
      },
      { id: "every_region_sells", source: "tempdb", sql: "SELECT * FROM result", expected: { row_count: regions } },
    ],
  };
}

export const reportPath = "/pipelines/sales.revenue.by-region";

export class Shop {
  readonly workspace: Workspace;
  readonly database: string;
  private readonly token: string;

  private constructor(workspace: Workspace, database: string, token: string) {
    this.workspace = workspace;
    this.database = database;
    this.token = token;
  }

  static async open(workspace: Workspace) {
    const [database, token] = await Promise.all([
      workspace.addDatasource("shop", tables),
      workspace.dp("admin", "login"),
    ]);
    const body = { id: "sales/revenue/by_region", definition: report() };
    const { hash } = await workspace.api<{ hash: string }>(token, "POST /pipelines", body);
    await workspace.api(token, `POST ${reportPath}/release`, {}, { "If-Match": hash });
    return new Shop(workspace, database, token);
  }

  read() {
    return this.workspace.api<{ hash: string; definition: ReturnType<typeof report> }>(this.token, `GET ${reportPath}`);
  }

  async edit(definition: object) {
    const { hash } = await this.read();
    await this.workspace.api(this.token, `PUT ${reportPath}`, { definition }, { "If-Match": hash });
  }

  /** The release that is live, as kubectl has it. */
  live() {
    return this.workspace.kubectl([
      "get",
      "pipeline",
      "sales.revenue.by-region",
      "--output=jsonpath={.status.current}",
    ]);
  }

  /** Has an agent write a draft and ask for its release, over MCP. */
  async request(definition: object, note: string) {
    const key = await this.workspace.dp("admin", "keys", "create", "assistant", "--kind=mcp", "--role=author");
    const id = "sales/revenue/by_region";
    await callTool(key, "pipelines_update", { id, definition, expected_hash: (await this.read()).hash });
    await callTool(key, "release_requests_create", { id, note });
  }
}

async function callTool(key: string, name: string, input: object) {
  const response = await fetch(`${process.env.DP_URL}/mcp`, {
    method: "POST",
    headers: {
      Authorization: `Bearer ${key}`,
      "Content-Type": "application/json",
      Accept: "application/json, text/event-stream",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } }),
  });
  const answer = await response.text();
  if (!response.ok || answer.includes('"isError":true')) throw new Error(`${name}: ${answer}`);
}

/** A pipeline of one query on tempdb. */
export function query(name: string, sql: string, spec: object = {}) {
  return manifest("Pipeline", name, { nodes: [{ id: "rows", type: "DQL", source: "tempdb", sql }], ...spec });
}
