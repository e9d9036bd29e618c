// Each benchmark makes the same movement on something small and on something large, and prints both.

import type { Page } from "@playwright/test";
import { manifest, test } from "./harness";
import { query } from "./shop";

const steps = 240;

/** The times between the frames that are drawn during a movement, from the shortest. */
async function frameTimes(page: Page, move: (step: number) => Promise<void>): Promise<number[]> {
  const stamps = await page.evaluateHandle(() => {
    const drawn: number[] = [];
    requestAnimationFrame(function note(time) {
      drawn.push(time);
      requestAnimationFrame(note);
    });
    return drawn;
  });
  for (let step = 0; step < steps; step++) await move(step);
  const drawn = await stamps.jsonValue();
  return drawn
    .slice(1)
    .map((time, index) => time - (drawn[index] ?? 0))
    .sort((a, b) => a - b);
}

function report(name: string, large: number[], small: number[]) {
  const mean = (times: number[]) => times.reduce((sum, time) => sum + time) / times.length;
  const describe = (times: number[]) =>
    `mean ${mean(times).toFixed(1)} ms, p95 ${times[Math.floor(times.length * 0.95)]?.toFixed(1)} ms`;
  console.log(
    `${name}: ${describe(large)}; baseline ${describe(small)}; ratio ${(mean(large) / mean(small)).toFixed(2)}`,
  );
}

/** Layers of up to 25 nodes, each of which needs two of the layer before. */
function layers(size: number) {
  const width = Math.min(25, size / 2);
  const nodes = Array.from({ length: size }, (_, n) => ({
    id: `node_${n}`,
    type: "DQL",
    source: "tempdb",
    sql: "SELECT 1 AS n",
    output: { target: "tempdb", table: `table_${n}` },
    dependsOn: n < width ? [] : [`node_${n - width}`, `node_${n - (n % width) - width + ((n + 1) % width)}`],
  }));
  return manifest("Pipeline", `bench.graph${size}`, { nodes });
}

test("dragging a graph of 1,000 nodes, against one of 10", async ({ page, workspace }) => {
  await workspace.apply(layers(10), layers(1000));
  await workspace.signIn(page, "author");
  const drag = async (size: number) => {
    const opened = performance.now();
    await page.goto(workspace.url(`/pipelines/bench.graph${size}`));
    await page
      .getByRole("button", { name: /^node_/ })
      .first()
      .waitFor();
    console.log(`${size} nodes are on the screen after ${Math.round(performance.now() - opened)} ms`);
    await page.waitForLoadState("networkidle");
    await page.getByRole("figure").hover({ position: { x: 360, y: 8 } });
    await page.mouse.down();
    const times = await frameTimes(page, (step) =>
      page.mouse.move(630 + 300 * Math.sin(step / 20), 340 + 100 * Math.sin(step / 13)),
    );
    await page.mouse.up();
    return times;
  };
  report("graph", await drag(1000), await drag(10));
});

test("scrolling a result of 100,000 rows, against one of 30", async ({ page, workspace }) => {
  const sql = `SELECT n, 'customer ' || n AS name, DATE '2026-01-01' + (n % 365)::INTEGER AS day, (n * 0.37)::DECIMAL(12, 2) AS total,
                      n % 7 = 0 AS refunded, md5(n::TEXT) AS reference FROM range(:rows::BIGINT) t(n)`;
  await workspace.apply(query("bench.rows", sql, { parameters: { rows: { type: "INTEGER" } } }));
  await workspace.signIn(page, "author");
  const scroll = async (rows: number) => {
    await page.goto(workspace.url("/pipelines/bench.rows"));
    await page.getByLabel("rows", { exact: true }).fill(String(rows));
    await page.getByRole("button", { name: "Run", exact: true }).click();
    await page.getByRole("cell", { name: "customer 3", exact: true }).hover();
    return frameTimes(page, () => page.mouse.wheel(0, 240));
  };
  report("result", await scroll(100_000), await scroll(30));
});
