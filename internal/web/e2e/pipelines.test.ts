import { readFile } from "node:fs/promises";
import { expect, expectToFit, manifest, psql, test } from "./harness";
import { paidOrders, query, report, reportPath, Shop } from "./shop";

test("a viewer finds a pipeline by folder, runs its release and downloads the rows", async ({ page, workspace }) => {
  const shop = await Shop.open(workspace);
  await shop.edit(report(paidOrders));
  await workspace.apply(query("ops.heartbeat", "SELECT 1 AS alive", { description: "Shows that runs work." }));
  await workspace.signIn(page, "viewer");
  await expect(page.getByRole("link", { name: "heartbeat" })).toBeVisible();
  await expectToFit(page, "pipelines");

  await page.getByRole("navigation", { name: "Folders" }).getByRole("link", { name: "sales" }).click();
  await expect(page.getByRole("link", { name: "heartbeat" })).toBeHidden();
  await page.getByRole("link", { name: "Revenue by region" }).click();
  await expect(page.getByRole("heading", { name: "Run v1" })).toBeVisible();
  await expect(page.getByRole("main").getByText(/^(Edit|Request release|Review and release)$/)).toHaveCount(0);

  await page.getByLabel("since").fill("2026-02-01");
  await page.getByRole("button", { name: "Run", exact: true }).click();
  const expected = await psql(
    shop.database,
    `SELECT region, count(*), sum(total) FROM orders JOIN customers c ON c.id = customer_id
     WHERE placed_on >= '2026-02-01' GROUP BY 1 ORDER BY 1`,
  );
  await expect(page.getByRole("table", { name: "Result" }).getByRole("cell")).toHaveText(expected.split(/[|\n]/));
  await expect(page.getByRole("button", { name: "customers 40 rows" })).toBeVisible();
  await expectToFit(page, "pipeline-run");

  const downloading = page.waitForEvent("download");
  await page.getByRole("button", { name: "CSV" }).click();
  const csv = await readFile(await (await downloading).path(), "utf8");
  expect(csv.trim().split(/\r?\n/).slice(1)).toEqual(expected.replaceAll("|", ",").split("\n"));
});

test("a node shows its SQL, its first rows, its story and where its columns come from", async ({ page, workspace }) => {
  await Shop.open(workspace);
  await workspace.signIn(page, "author", reportPath);
  await page.getByRole("button", { name: /^customers/ }).press("Enter");
  await expect(page.getByRole("textbox", { name: "SQL" })).toHaveText("SELECT id, region FROM customers");
  await expectToFit(page, "pipeline-node");
  await page.getByRole("tab", { name: "First rows" }).click();
  await expect(page.getByText("All 40 rows")).toBeVisible();

  await page.getByRole("button", { name: /^report/ }).click();
  const node = page.getByRole("region", { name: "report" });
  await node.getByRole("tab", { name: "Columns" }).click();
  await node.getByRole("button", { name: "Trace revenue" }).click();
  await expect(node.getByRole("button", { name: "total shop.orders" })).toBeVisible();
  await expectToFit(page, "pipeline-lineage");
  await node.getByRole("tab", { name: "Story" }).click();
  await expect(node).toContainText(/one row (per|for each) region/i);
  await page.getByRole("tab", { name: "Story" }).first().click();
  await expect(page.getByRole("heading", { name: "The result's columns" })).toBeVisible();
  await expectToFit(page, "pipeline-story");
});

test("the graph shows a run as it goes, and the run can be cancelled", async ({ page, workspace }) => {
  await workspace.addDatasource("slow", "");
  const nodes = [
    { id: "quick", type: "DQL", source: "tempdb", sql: "SELECT 1 AS n", output: { target: "tempdb", table: "one" } },
    { id: "waits", type: "DQL", source: "slow", sql: "SELECT pg_sleep(100)::text AS slept", dependsOn: ["quick"] },
  ];
  await workspace.apply(manifest("Pipeline", "ops.slow", { nodes }));
  await workspace.signIn(page, "author", "/pipelines/ops.slow");
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await expect(page.getByRole("button", { name: "quick 1 row" })).toBeVisible();
  await expect(page.getByRole("button", { name: "waits Running" })).toBeVisible();

  await page.reload();
  await expect(page.getByRole("button", { name: "waits Running" })).toBeVisible();
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(page.getByRole("button", { name: "waits Aborted" })).toBeVisible();
});

test("values keep every digit, from the form to the table", async ({ page, workspace, expectedStatuses }) => {
  const parameters = {
    id: { type: "BIGINTEGER" },
    amount: { type: "BIGDECIMAL" },
    tags: { type: "STRING", list: true },
  };
  const sql =
    "SELECT :id AS id, :amount::DECIMAL(30, 10) AS amount, 170.30::DECIMAL(9, 2) AS price, 'b' IN (:tags) AS b, NULL AS nothing";
  await workspace.apply(query("ops.digits", sql, { parameters }));
  await workspace.signIn(page, "author", "/pipelines/ops.digits");

  expectedStatuses.push(400);
  await page.getByLabel("id", { exact: true }).fill("12.5");
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await expect(page.getByLabel("id", { exact: true })).toHaveAttribute("aria-invalid", "true");

  await page.getByLabel("id", { exact: true }).fill("9007199254740993");
  await page.getByLabel("amount").fill("12345678901234567890.1234567891");
  await page.getByLabel("tags").fill("a\nb");
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await expect(page.getByRole("cell")).toHaveText([
    "9007199254740993",
    "12345678901234567890.1234567891",
    "170.30",
    "true",
    "null",
  ]);
});

test("a long result is fetched as it is scrolled, and paged beyond 100,000 rows", async ({ page, workspace }) => {
  await workspace.apply(query("ops.long", "SELECT 'row ' || n AS name FROM range(1, 100501) t(n)"));
  await workspace.signIn(page, "author", "/pipelines/ops.long");
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await page.getByRole("cell", { name: "row 1", exact: true }).click();
  await page.keyboard.press("End");
  await expect(page.getByRole("cell", { name: "row 100000" })).toBeVisible();
  expect(await page.getByRole("row").count()).toBeLessThan(60);
  await page.getByRole("button", { name: "Next page" }).click();
  await expect(page.getByRole("row", { name: "100,001 row 100001" })).toBeVisible();
});

test("markup in a name, a description, a cell or an error shows as text", async ({ page, workspace }) => {
  const markup = '<img src=x onerror="document.title=1"><b>bold</b>';
  const words = { displayName: markup, description: `About ${markup}` };
  await workspace.apply(
    query("ops.markup", `SELECT '${markup}' AS "<i>name</i>"`, words),
    query("ops.failing", `SELECT error('${markup}') AS never`),
  );
  await workspace.signIn(page, "author");
  await page.getByRole("link", { name: markup }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(markup);
  await expect(page.getByText(`About ${markup}`).first()).toBeVisible();
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await expect(page.getByRole("cell")).toHaveText([markup]);
  await expect(page.getByRole("columnheader", { name: "<i>name</i>" })).toBeVisible();
  await expect(page.getByRole("main").locator("img, b, i")).toHaveCount(0);

  await page.goto(workspace.url("/pipelines/ops.failing"));
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await expect(page.getByRole("alert")).toContainText(markup);
  await expectToFit(page, "pipeline-failed");
});

test("search is opened, and a hit chosen, with the keyboard", async ({ page, workspace }) => {
  await workspace.apply(
    query("ops.heartbeat", "SELECT 1 AS alive"),
    manifest("Template", "ops.heart-rate", { body: "SELECT 60 AS beats" }),
  );
  await workspace.signIn(page, "viewer");
  await page.keyboard.press("Control+k");
  await page.getByRole("combobox", { name: "Search" }).fill("heart");
  await expect(page.getByRole("listbox").getByRole("option").nth(1)).toContainText("template ops/heart_rate");
  await expectToFit(page, "search");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("textbox", { name: "Body" })).toHaveText("SELECT 60 AS beats");
  await expectToFit(page, "template");
});

test("any node of a large graph is brought into sight by its name", async ({ page, workspace }) => {
  const chain = Array.from({ length: 300 }, (_, n) => ({
    id: `step_${n}`,
    type: "DDL",
    source: "tempdb",
    sql: `CREATE TABLE t${n} (n INTEGER)`,
    dependsOn: [...new Set([0, n - 1])].filter(() => n > 0).map((earlier) => `step_${earlier}`),
  }));
  await workspace.apply(manifest("Pipeline", "ops.chain", { nodes: chain }));
  await workspace.signIn(page, "viewer", "/pipelines/ops.chain?node=step_7");
  await expect(page.getByRole("button", { name: /^step_7 / })).toBeInViewport();
  await page.getByLabel("Go to a node").selectOption("step_299");
  await expect(page.getByRole("button", { name: /^step_299 / })).toBeInViewport();
  await expectToFit(page, "large-graph");
});
