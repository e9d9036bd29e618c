// An agent goes from an unknown schema to an approved release.
import assert from "node:assert/strict";
import {
  call,
  client,
  type Definition,
  type Document,
  examplesIn,
  handOver,
  leave,
  progress,
  refusal,
} from "./session.js";

type Listed<T> = { items: T[] };
type Finished = { execution: { id: string; draft: boolean }; result: { rows: unknown[][] } };

// The manual and the tools.
assert.match(client.getInstructions() ?? "", /docs_get/);
const { tools } = await client.listTools();
const manual = (await call<{ text: string }>("docs_get")).text;
const { contents } = await client.readResource({ uri: "datapipelines://docs/skill" });
assert.deepEqual(contents[0], { uri: "datapipelines://docs/skill", mimeType: "text/markdown", text: manual });
assert.ok(tools.every((tool) => tool.outputSchema && tool.annotations?.readOnlyHint !== undefined));

// The schema.
const datasource = (await call<Listed<{ name: string }>>("datasources_list")).items[0]?.name;
const table = (await call<Listed<{ name: string }>>("datasources_get_tables", { datasource, q: "ord" })).items[0]?.name;
const { columns } = await call<{ columns: { name: string }[] }>("datasources_get_columns", { datasource, table });
assert.deepEqual(
  columns.map((column) => column.name),
  ["id", "region", "total"],
);
await call("sql_probe", { datasource, sql: "SELECT DISTINCT region FROM orders" });

// The manual's own examples, first in a folder that does not exist.
const [template, pipeline] = examplesIn(manual);
const newRoot = await refusal("templates_create", { ...template, id: "finance/orders" });
assert.equal(newRoot.code, "pipeline.validation.new_root_requires_confirmation");
assert.deepEqual(newRoot.details.roots, ["sales", "test"]);
await call("templates_create", template);
const { id } = pipeline as { id: string };
const draft = await call<Document>("pipelines_create", pipeline);

// A conflict, and the same edit on top of the person's.
await handOver(`edit ${id}`);
const sorted = (definition: Definition): Definition => ({
  ...definition,
  nodes: definition.nodes.map((node) => (node.sql ? { ...node, sql: `${node.sql} ORDER BY region` } : node)),
});
const conflict = await refusal("pipelines_update", {
  id,
  expected_hash: draft.hash,
  definition: sorted(draft.definition),
});
assert.equal(conflict.code, "pipeline.version.conflict");
const current = conflict.details.current;
assert.ok(current);
await call("pipelines_update", { id, expected_hash: current.hash, definition: sorted(current.definition) });

// The draft's run.
const { execution, result } = await call<Finished>("pipelines_execute", { id, parameters: { least: "15" } });
assert.ok(execution.draft);
assert.deepEqual(result.rows, [
  ["north", "123456789012345678.91"],
  ["south", "20.25"],
]);
assert.ok(progress.some((message) => message.startsWith("node_completed")));
const page = await call<Finished["result"]>("executions_get_result", { id: execution.id, offset: 1 });
assert.deepEqual(page.rows, [["south", "20.25"]]);
assert.ok((await call<{ passed: boolean }>("pipelines_run_checks", { id })).passed);

// The release, which is a person's.
const { name } = await call<{ name: string }>("release_requests_create", { id, note: "Revenue by region." });
await handOver(`approve ${name}`);
const released = await call<Document>("pipelines_get", { id });
assert.deepEqual([released.state, released.version], ["RELEASED", 1]);
assert.equal(released.definition.description, "Edited by a person.");

await leave();
