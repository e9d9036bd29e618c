import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { chmod, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";

export const repository = resolve(import.meta.dirname, "../../../..");
export const dp = join(repository, "bin/dp");

/** Runs a program to its end, and gives what it printed. */
export async function run(program: string, args: string[], input = ""): Promise<string> {
  const running = promisify(execFile)(program, args);
  // A program that reads no input may have ended already.
  running.child.stdin?.on("error", () => {}).end(input);
  return (await running).stdout.trim();
}

async function adopt(folder: string) {
  for (const name of ["KUBECONFIG", "DP_URL"]) {
    process.env[name] = await run("bash", ["-c", `source "$0" && echo "$${name}"`, join(folder, "env")]);
  }
}

/** Starts the dp dev that all tests share, unless DP_DEV_DIR is the folder of one that is running. */
export default async function startDev() {
  if (process.env.DP_DEV_DIR) return adopt(process.env.DP_DEV_DIR);
  const folder = await mkdtemp(join(tmpdir(), "dp-ui-"));
  await chmod(folder, 0o755);
  const dev = spawn(dp, ["dev", "--dir", folder], { stdio: ["ignore", "ignore", "inherit"] });
  const ended = once(dev, "exit");
  while (!existsSync(join(folder, "env"))) {
    if (dev.exitCode !== null) throw new Error(`dp dev ended as it started; its logs are in ${folder}`);
    await setTimeout(100);
  }
  await adopt(folder);
  return async () => {
    dev.kill("SIGINT");
    await ended;
    await rm(folder, { recursive: true });
  };
}
