// An agent's session, with only a URL and a key, on the official client, which checks every result against its
// tool's output schema. It prints a line when it is a person's turn, and goes on when it reads one.
import assert from "node:assert/strict";
import { once } from "node:events";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { type CallToolResult, CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";

export type Arguments = Record<string, unknown>;
export type Definition = { description?: string; nodes: Arguments[] };
export type Document = { version: number; hash: string; state: string; definition: Definition };
type Failure = { code: string; details: { current?: Document; roots?: string[]; problems?: { path: string }[] } };

export const client = new Client({ name: "test-agent", version: "1" });
export const progress: string[] = [];

async function invoke(name: string, input: Arguments): Promise<CallToolResult> {
  const onprogress = ({ message }: { message?: string }) => progress.push(message ?? "");
  return CallToolResultSchema.parse(await client.callTool({ name, arguments: input }, undefined, { onprogress }));
}

export async function call<T>(name: string, input: Arguments = {}): Promise<T> {
  const result = await invoke(name, input);
  assert.ok(!result.isError, JSON.stringify(result.content));
  return result.structuredContent as T;
}

export async function refusal(name: string, input: Arguments): Promise<Failure> {
  const { isError, content } = await invoke(name, input);
  assert.ok(isError && content[0]?.type === "text", `${name} was not refused`);
  return (JSON.parse(content[0].text) as { error: Failure }).error;
}

export async function handOver(line: string): Promise<void> {
  console.log(line);
  await once(process.stdin, "data");
}

/** The JSON examples of the manual, in their order. */
export function examplesIn(manual: string) {
  return [...manual.matchAll(/```json\n(.*?)```/gs)].map((block) => JSON.parse(block[1] ?? ""));
}

export async function leave(): Promise<void> {
  await client.close();
  process.stdin.destroy();
}

// Arguments are the command of a server to start.
const [command, ...args] = process.argv.slice(2);
await client.connect(
  command
    ? new StdioClientTransport({ command, args })
    : new StreamableHTTPClientTransport(new URL("/mcp", process.env.DP_URL), {
        requestInit: { headers: { Authorization: `Bearer ${process.env.DP_KEY}` } },
      }),
);
