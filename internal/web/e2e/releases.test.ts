import type { Page } from "@playwright/test";
import { expect, expectToFit, manifest, psql, test } from "./harness";
import { paidOrders, query, report, reportPath, Shop } from "./shop";

/** Presses a button, and then the one that confirms it. */
async function confirm(page: Page, button: string, verb = button) {
  await page.getByRole("button", { name: button, exact: true }).click();
  await page.getByRole("dialog").getByRole("button", { name: verb, exact: true }).click();
}

test("a releaser reads an agent's request, with the rows that differ, and approves it", async ({ page, workspace }) => {
  const shop = await Shop.open(workspace);
  const pipeline = { id: "sales/revenue/by_region" };
  await workspace.apply(
    manifest("Endpoint", "revenue-api", { pipeline, path: "/sales/v1/revenue" }),
    manifest("Schedule", "revenue-nightly", { pipeline, cron: "0 2 * * *" }),
  );
  await shop.request(report(paidOrders), "Refunded orders were counted as revenue. This leaves them out.");
  await workspace.signIn(page, "releaser");
  await page.getByRole("link", { name: "Releases 1" }).click();
  await expect(page.getByRole("row", { name: "assistant agent" })).toBeVisible();
  await expectToFit(page, "inbox");
  await page.getByRole("link", { name: "sales/revenue/by_region v2" }).click();

  const apac = (condition: string) =>
    psql(
      shop.database,
      `SELECT count(*) || ' ' || sum(total) FROM orders WHERE (customer_id % 4) = 1 AND ${condition}`,
    );
  const rows = page.getByRole("table", { name: "The rows that differ" });
  await expect(rows.getByRole("row", { name: `- apac ${await apac("true")}` })).toBeVisible();
  await expect(rows.getByRole("row", { name: `+ apac ${await apac("status = 'paid'")}` })).toBeVisible();
  await expect(page.getByText("2 the same")).toBeVisible();
  await expect(page.getByRole("region", { name: "What changes" })).toContainText("refunded");
  await expect(
    page.getByRole("region", { name: "What it reaches" }).getByRole("link", { name: "revenue-api" }),
  ).toBeVisible();
  await expect(page.getByRole("region", { name: "Checks" }).getByRole("img", { name: "Passed" })).toHaveCount(2);
  await expect(page.locator(".cm-changedLine")).toContainText("AND status <> 'refunded'");
  await expectToFit(page, "release");
  expect(await shop.live()).toBe("1");

  await confirm(page, "Approve");
  await expect(page.getByText("Version 2 is released")).toBeVisible();
  await expect.poll(() => shop.live()).toBe("2");
  await expectToFit(page, "released");
});

test("an author asks for a release and cannot grant it, and a releaser rejects it", async ({ page, workspace }) => {
  const shop = await Shop.open(workspace);
  await shop.edit(report(paidOrders));
  await workspace.signIn(page, "author", reportPath);
  await page.getByRole("button", { name: "Request release" }).click();
  await page.getByLabel("What changed").fill("Leaves refunds out");
  await page.getByRole("button", { name: "Send request" }).click();
  await expect(page.getByText("It waits for a releaser.")).toBeVisible();
  await expect(page.getByRole("button", { name: /Approve|Reject/ })).toHaveCount(0);

  await workspace.signIn(page, "releaser", reportPath);
  await page.getByRole("link", { name: "Open the request" }).click();
  await page.getByRole("button", { name: "Reject" }).click();
  await page.getByLabel("What should change").fill("Finance counts refunds");
  await page.getByRole("dialog").getByRole("button", { name: "Reject" }).click();
  await expect(page.getByRole("alert")).toContainText("Finance counts refunds");
  expect(await shop.live()).toBe("1");
});

test("a request that is outdated still shows what was asked for, and cannot be approved", async ({
  page,
  workspace,
}) => {
  const shop = await Shop.open(workspace);
  await shop.request(report(paidOrders), "Leaves refunds out");
  await shop.edit(report(`${paidOrders}  AND total > 100\n`));
  await workspace.signIn(page, "releaser", "/releases?tab=all");
  await page.getByRole("link", { name: "by_region v2" }).click();
  await expect(page.getByText("This request is outdated")).toBeVisible();
  await expect(page.locator(".cm-changedLine")).toHaveText([/refunded/]);
  await expect(page.getByRole("button", { name: "Approve" })).toBeHidden();
});

test("a failed check is overridden only with a reason, which is audited", async ({ page, workspace }) => {
  const shop = await Shop.open(workspace);
  await shop.request(report(paidOrders, 5), "Expects the new region");
  await workspace.signIn(page, "releaser", "/releases");
  await page.getByRole("link", { name: "by_region v2" }).click();
  await page.getByRole("button", { name: "Override the checks" }).click();
  await page.getByLabel("Reason").fill("The fifth region opens tomorrow");
  await expectToFit(page, "override");
  await page.getByRole("button", { name: "Override and approve" }).click();
  await expect(page.getByText("Version 2 is released")).toBeVisible();
  const audit = await workspace.api(await workspace.dp("admin", "login"), "GET /audit");
  expect(JSON.stringify(audit)).toContain("The fifth region opens tomorrow");
});

test("a draft is released with the draft that it pins", async ({ page, workspace }) => {
  const nodes = [{ id: "rows", type: "DQL", source: "tempdb", template: { id: "ops/answer", version: 1 } }];
  await workspace.apply(
    manifest("Template", "ops.answer", { body: "SELECT 42 AS answer" }),
    query("ops.asks", "", { nodes }),
  );
  await workspace.ready("pipeline/ops.asks");
  await workspace.signIn(page, "releaser", "/pipelines/ops.asks");
  await page.getByRole("link", { name: "Review and release" }).click();
  await expect(page.getByRole("textbox", { name: "Definition of ops/answer" })).toContainText("SELECT 42");
  await expect(page.getByRole("cell")).toHaveText(["42"]);
  await expectToFit(page, "first-release");
  await confirm(page, "Release");
  await expect(page.getByText("Live v1")).toBeVisible();
  expect(
    await workspace.kubectl(["get", "templateversion", "ops.answer.v1", "--output=jsonpath={.status.state}"]),
  ).toBe("RELEASED");
});

test("releases are switched, discarded and restored, and an earlier edit is brought back", async ({
  page,
  workspace,
}) => {
  const shop = await Shop.open(workspace);
  await shop.edit(report(paidOrders));
  await workspace.dp("releaser", "release", "sales/revenue/by_region", "--yes");
  await workspace.signIn(page, "releaser", `${reportPath}?tab=versions`);
  await expect(page.getByRole("row", { name: "v2 Live releaser dp" })).toBeVisible();
  await expectToFit(page, "versions");

  for (const [button, verb, live] of [
    ["Switch to v1", "Switch", 1],
    ["Discard v1", "Discard", 2],
    ["Restore v1", "Restore", 1],
  ] as const) {
    await confirm(page, button, verb);
    await expect(page.getByRole("row", { name: `v${live} Live` })).toBeVisible();
    await expect.poll(() => shop.live()).toBe(String(live));
  }

  await page.getByRole("button", { name: "Compare" }).first().click();
  await page.getByRole("button", { name: "Make it the draft" }).click();
  await expect(page.getByText("Draft v3")).toBeVisible();
  expect((await shop.read()).definition).toEqual(report(paidOrders));
  await confirm(page, "Drop the draft", "Drop");
  await expect(page.getByText("Draft v3")).toBeHidden();
});

test("a dashboard's draft is seen at work before it is released", async ({ page, workspace }) => {
  const sources = [{ id: "answer", pipeline: { id: "ops/answer", version: 1 } }];
  const tiles = [{ id: "answer", source: "answer", kpi: { value: "answer" } }];
  await workspace.apply(
    query("ops.answer", "SELECT 6 * 7 AS answer"),
    manifest("Dashboard", "ops.board", { sources, tiles, previewDrafts: true }),
  );
  await workspace.ready("dashboard/ops.board");
  await workspace.signIn(page, "releaser", "/dashboards/ops.board/release");
  await expect(page.getByRole("region", { name: "How it looks" })).toContainText("42");
  await confirm(page, "Release");
  await expect(page.getByText("Live v1")).toBeVisible();
});
