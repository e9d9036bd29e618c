// An agent previews and proposes changes to a dbt project, and revises one after a person's comment.
import assert from "node:assert/strict";
import { call, client, handOver, leave, refusal } from "./session.js";

type File = { path: string; content: string; hash: string };
type Preview = { statuses: Record<string, string>; warnings: unknown[]; review: { owners: string[] } };
type Proposal = { id: string; status: string; comments: { text: string; by_person: boolean }[] };

const { tools } = await client.listTools();
assert.ok(tools.every(({ name }) => !/accept|reject|save/.test(name)));

const [found] = (await call<{ items: { node: string }[] }>("graph_search", { q: "revenue" })).items;
const { node } = await call<{ node: { name: string; path: string } }>("graph_explain", { node: found?.node });
assert.equal((await call<{ row_count: number }>("nodes_sample", { node: node.name })).row_count, 2);

const file = await call<File>("files_get", { path: node.path });
const leavingOut = (statuses: string) => [
  { ...file, content: file.content.replaceAll("\r", "").replace("<> 'cancelled'", `not in (${statuses})`) },
];
const files = leavingOut("'cancelled', 'refunded', 'placed'");
const preview = await call<Preview>("changes_preview", { files });
assert.deepEqual(preview.statuses, { monthly_revenue: "modified", board_report: "affected" });
assert.deepEqual([preview.warnings, preview.review.owners], [[], ["finance"]]);
assert.match(JSON.stringify(preview.review), /refunded/);
const outside = [{ path: "../outside.sql", content: "select 1" }];
assert.equal((await refusal("proposals_create", { title: "Leave", files: outside })).code, "project.path.refused");

const first = await call<Proposal>("proposals_create", { title: "Leave refunds out of revenue", files });
await assert.rejects(client.callTool({ name: "proposals_accept", arguments: { id: first.id } }));
await handOver(`comment ${first.id}`);
const [comment] = (await call<Proposal>("proposals_get", { id: first.id })).comments;
assert.deepEqual([comment?.text, comment?.by_person], ["Placed orders count.", true]);

for (const [tool, input] of [
  ["proposals_create", { title: "Leave refunds out", files: leavingOut("'cancelled', 'refunded'"), revises: first.id }],
  ["docs_propose", { node: "orders", columns: { amount: "In euros, before refunds." } }],
  ["glossary_propose", { name: "revenue", label: "Net revenue" }],
] as const) {
  const { id } = await call<Proposal>(tool, input);
  await handOver(`accept ${id}`);
  assert.equal((await call<Proposal>("proposals_get", { id })).status, "accepted");
}
assert.equal((await call<Proposal>("proposals_get", { id: first.id })).status, "superseded");
assert.match(JSON.stringify(await call("graph_explain", { node: node.name })), /refunded/);

await leave();
