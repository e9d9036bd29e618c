import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

/** Stands in for another site, on loopback: it gives one answer to every request. It ends with the tests. */
export async function otherSite(contentType: string, answer: string): Promise<string> {
  const server = createServer((_, response) => response.setHeader("Content-Type", contentType).end(answer));
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening).unref());
  return `http://localhost:${(server.address() as AddressInfo).port}`;
}
