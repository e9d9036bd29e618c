// An agent with only a URL and a key, on the official client, which checks every result against its
// tool's output schema. It prints a line when it is a person's turn, and goes on when it reads one.
import assert from "node:assert/strict";
import { once } from "node:events";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { type CallToolResult, CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";

type Arguments = Record<string, unknown>;
type Definition = { description?: string; nodes: Arguments[] };
type Document = { version: number; hash: string; state: string; definition: Definition };
type Failure = { code: string; details: { current?: Document; roots?: string[]; problems?: { path: string }[] } };
type Listed<T> = { items: T[] };
type Finished = { execution: { id: string; draft: boolean }; result: { rows: unknown[][] } };

const client = new Client({ name: "test-agent", version: "1" });
const progress: string[] = [];

async function invoke(name: string, input: Arguments): Promise<CallToolResult> {
  const onprogress = ({ message }: { message?: string }) => progress.push(message ?? "");
  return CallToolResultSchema.parse(await client.callTool({ name, arguments: input }, undefined, { onprogress }));
}

async function call<T>(name: string, input: Arguments = {}): Promise<T> {
  const result = await invoke(name, input);
  assert.ok(!result.isError, JSON.stringify(result.content));
  return result.structuredContent as T;
}

async function refusal(name: string, input: Arguments): Promise<Failure> {
  const { isError, content } = await invoke(name, input);
  assert.ok(isError && content[0]?.type === "text", `${name} was not refused`);
  return (JSON.parse(content[0].text) as { error: Failure }).error;
}

async function handOver(line: string): Promise<void> {
  console.log(line);
  await once(process.stdin, "data");
}

await client.connect(
  new StreamableHTTPClientTransport(new URL("/mcp", process.env.DP_URL), {
    requestInit: { headers: { Authorization: `Bearer ${process.env.DP_KEY}` } },
  }),
);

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
const [template, pipeline] = [...manual.matchAll(/```json\n(.*?)```/gs)].map((block) => JSON.parse(block[1] ?? ""));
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

await client.close();
process.stdin.destroy();
