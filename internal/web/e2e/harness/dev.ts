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

/** Takes variables from a folder's env file, for the tests' processes to inherit. */
async function adopt(folder: string, ...names: string[]) {
  for (const name of names) {
    process.env[name] = await run("bash", ["-c", `source "$0" && echo "$${name}"`, join(folder, "env")]);
  }
}

async function startDev(folder: string) {
  const dev = spawn(dp, ["dev", "--dir", folder], { stdio: ["ignore", "ignore", "inherit"] });
  const ended = once(dev, "exit");
  while (!existsSync(join(folder, "env"))) {
    if (dev.exitCode !== null || dev.signalCode)
      throw new Error(`dp dev ended as it started; its logs are in ${folder}`);
    await setTimeout(100);
  }
  return () => {
    dev.kill("SIGINT");
    return ended;
  };
}

async function startPostgres(folder: string) {
  const servers = join(repository, "hack/servers");
  await run(servers, ["up", folder, "postgres"]);
  await adopt(folder, "DP_TEST_POSTGRES");
  return () => run(servers, ["down", folder]);
}

/** Starts the dp dev and the PostgreSQL that all tests share, unless DP_DEV_DIR and DP_TEST_POSTGRES name running ones. */
export default async function startServers() {
  const folder = await mkdtemp(join(tmpdir(), "dp-ui-"));
  await chmod(folder, 0o755);
  const { DP_DEV_DIR, DP_TEST_POSTGRES } = process.env;
  const stops: (() => Promise<unknown>)[] = [];
  const stopAll = async () => {
    for (const stop of stops) await stop();
  };
  try {
    if (!DP_TEST_POSTGRES) stops.push(await startPostgres(join(folder, "servers")));
    if (!DP_DEV_DIR) stops.unshift(await startDev(join(folder, "dev")));
    await adopt(DP_DEV_DIR ?? join(folder, "dev"), "KUBECONFIG", "DP_URL");
  } catch (error) {
    // The folder stays, for its logs.
    await stopAll();
    throw error;
  }
  return () => stopAll().then(() => rm(folder, { recursive: true }));
}
