// An agent builds the manual's dashboard out of drafts of all five families, and asks once for a release.
import assert from "node:assert/strict";
import { type Arguments, call, client, type Document, examplesIn, handOver, leave, refusal } from "./session.js";

type Filter = { options: { value: string; label: string }[]; reset: boolean };
type Evaluation = { values: Arguments; parameters: Filter[] };
type Preview = Evaluation & { status: string; tiles: { rows: unknown[][]; error?: { message: string } }[] };

await client.listTools();
const examples = examplesIn((await call<{ text: string }>("docs_get")).text);
const [filters, bars, dashboard] = ["sales/filters", "sales/order_bars", "sales/overview"].map((id) =>
  examples.find((example) => example.id === id),
);

// The sources.
const parameters = { region: { type: "STRING", required: true }, ids: { type: "INTEGER", list: true } };
const chosen = "FROM orders WHERE region = :region {{ if .ids }}AND id IN (:ids){{ end }}";
const pipeline = (statement: Arguments) => ({
  parameters,
  nodes: [{ id: "query", type: "DQL", source: "db", ...statement }],
});
await call("templates_create", { id: "sales/chosen", definition: { body: `SELECT id, total ${chosen} ORDER BY id` } });
await call("pipelines_create", {
  id: "sales/orders",
  definition: pipeline({ template: { id: "sales/chosen", version: 1 } }),
});
const totals = await call<Document>("pipelines_create", {
  id: "sales/totals",
  definition: pipeline({ sql: `SELECT sum(total) AS revenu, count(*) AS orders ${chosen}` }),
});

// Two filters, of which the second follows the first.
await call("parameter_sets_create", filters);
const first = await call<Evaluation>("parameter_sets_evaluate", { id: filters.id });
assert.deepEqual(first.values, { region: "north", ids: null });
assert.deepEqual(first.parameters[1]?.options, [
  { value: "1", label: "No. 1" },
  { value: "3", label: "No. 3" },
]);
const moved = await call<Evaluation>("parameter_sets_evaluate", {
  id: filters.id,
  values: { region: "south", ids: [3] },
});
assert.deepEqual([moved.values, moved.parameters[1]?.reset], [{ region: "south", ids: null }, true]);

// Four tiles, on drafts only once that is asked for.
await call("visualizations_create", bars);
const unasked = { ...dashboard, definition: { ...dashboard.definition, preview_drafts: false } };
assert.equal((await refusal("dashboards_create", unasked)).code, "dashboard.validation.source_not_released");
await call("dashboards_create", dashboard);

// The preview finds the misspelled column, and the agent puts it right.
const { id } = dashboard;
const broken = await call<Preview>("dashboards_preview", { id });
assert.equal(broken.status, "PARTIAL");
assert.match(broken.tiles[0]?.error?.message ?? "", /no column "revenue".*did you mean "revenu"/);
await call("pipelines_update", {
  id: "sales/totals",
  expected_hash: totals.hash,
  definition: pipeline({ sql: `SELECT sum(total) AS revenue, count(*) AS orders ${chosen}` }),
});
const preview = await call<Preview>("dashboards_preview", { id, values: { ids: [3] } });
const order = [3, "123456789012345678.91"];
assert.equal(preview.status, "SUCCEEDED");
assert.deepEqual(
  preview.tiles.map((tile) => tile.rows),
  [[["123456789012345678.91"]], [["1"]], [order], [order]],
);

const { name } = await call<{ name: string }>("release_requests_create", { id, note: "A sales dashboard." });
await handOver(`approve ${name}`);
assert.equal((await call<Document>("dashboards_get", { id })).state, "RELEASED");

await leave();
