import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { dp, repository } from "./dev";
import { otherSite } from "./site";

const explanation = JSON.stringify({ summary: "A <b>mock</b> wrote this." });
const modelAnswer = JSON.stringify({ stop_reason: "end_turn", content: [{ type: "text", text: explanation }] });

/** A copy of examples/dbt, with a dp serve of its own, whose language model is a mock. */
export class Project {
  /** The link that dp serve printed for the person. */
  link = "";
  private folder = "";
  private server?: ChildProcess;

  async serve() {
    this.folder = await mkdtemp(join(tmpdir(), "dp-project-"));
    await cp(join(repository, "examples/dbt"), this.folder, { recursive: true });
    const model = {
      ANTHROPIC_BASE_URL: await otherSite("application/json", modelAnswer),
      ANTHROPIC_API_KEY: "sample-only",
    };
    const server = spawn(dp, ["serve", "--project", this.folder, "--port", "0"], {
      env: { ...process.env, ...model },
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.server = server;
    for await (const line of createInterface(server.stdout)) {
      this.link = /^For you: +(\S+)/.exec(line)?.[1] ?? "";
      if (this.link) return;
    }
    throw new Error("dp serve ended as it started");
  }

  async delete() {
    if (this.server?.kill("SIGINT")) await once(this.server, "exit");
    await rm(this.folder, { recursive: true });
  }

  /** The address of one of its pages, with no token. */
  url(path: string) {
    return new URL(path, this.link).href;
  }

  read(path: string) {
    return readFile(join(this.folder, path), "utf8");
  }

  write(path: string, text: string) {
    return writeFile(join(this.folder, path), text);
  }

  /** Proposes a change. A file with no content is removed. */
  async propose(title: string, files: { path: string; content?: string }[]) {
    const body = JSON.stringify({ title, files, author: "assistant", rationale: "Finance asked for it." });
    const headers = { "Content-Type": "application/json", Authorization: `Bearer ${this.link.split("#token=")[1]}` };
    const response = await fetch(this.url("/api/v1/proposals"), { method: "POST", headers, body });
    if (!response.ok) throw new Error(await response.text());
  }
}
