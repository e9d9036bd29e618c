import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expect, expectToFit, test } from "./harness";
import { repository } from "./harness/dev";
import { paidOrders, report, reportPath, Shop } from "./shop";

const editor = (page: Page) => page.getByRole("textbox", { name: "Definition" });

/** Types at the end of the line that has some text. */
async function typeAfter(page: Page, line: string, text: string) {
  await editor(page).locator(".cm-line", { hasText: line }).first().click();
  await page.keyboard.press("End");
  await page.keyboard.type(text);
}

async function save(page: Page) {
  await page.keyboard.press("Control+s");
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
}

test("an author completes columns and parameters from the datasource, and saves a draft", async ({
  page,
  workspace,
}) => {
  const shop = await Shop.open(workspace);
  await workspace.signIn(page, "author", reportPath);
  await page.getByRole("link", { name: "Edit" }).click();
  await expect(page.getByText("No problems")).toBeVisible();

  await typeAfter(page, "placed_on >= :since", " AND stat");
  await expect(page.getByRole("option", { name: /^status/ })).toBeVisible();
  await page.getByRole("option", { name: /^status/ }).click();
  await page.keyboard.type(" = 'paid' OR orders.pla");
  await page.getByRole("option", { name: /^placed_on/ }).click();
  await page.keyboard.type(" = :s");
  await page.getByRole("option", { name: "since" }).click();
  await typeAfter(page, "displayName", "\nidem");
  await page.getByRole("option", { name: /^idempotent/ }).click();
  await page.keyboard.type("true");
  await save(page);

  const { definition } = await shop.read();
  expect(definition.nodes[0]?.sql).toContain(":since AND status = 'paid' OR orders.placed_on = :since\n");
  expect(definition).toMatchObject({ idempotent: true });
  await page.goto(workspace.url(`${reportPath}?tab=versions`));
  await expect(page.getByRole("table", { name: "Draft history" }).getByRole("cell").first()).toHaveText("author web");
});

test("every problem is marked where it is", async ({ page, workspace }) => {
  await Shop.open(workspace);
  await workspace.signIn(page, "author", `${reportPath}/edit`);
  await typeAfter(page, "- customers", "_gone");
  await typeAfter(page, "source: shop", "ping");
  await typeAfter(page, "displayName", "\ncolour: red");

  const marked = editor(page).locator(".cm-lintRange-error");
  await expect(marked.filter({ hasText: /^(colour|shopping|customers_gone)$/ })).toHaveCount(3);
  await expect(page.getByRole("region", { name: "Problems" })).toContainText("shopping");
  await expect(page.getByRole("button", { name: "Save draft" })).toBeDisabled();
  await expectToFit(page, "editor");
});

test("neither a reload nor another's edit loses any typing", async ({ page, workspace, expectedStatuses }) => {
  const shop = await Shop.open(workspace);
  await workspace.signIn(page, "author", `${reportPath}/edit`);
  await typeAfter(page, "displayName", ", net");
  await shop.edit(report(paidOrders));
  page.on("dialog", (question) => question.accept());
  await page.reload();
  await expect(editor(page)).toContainText("Revenue by region, net");

  expectedStatuses.push(409);
  await page.getByRole("button", { name: "Save draft" }).click();
  await expect(page.getByRole("textbox", { name: "Their edit" })).toContainText("refunded");
  await expectToFit(page, "conflict");
  await page.getByRole("button", { name: "Merge into mine" }).click();
  await save(page);
  expect((await shop.read()).definition).toEqual({ ...report(paidOrders), display_name: "Revenue by region, net" });
});

test("a long number in a definition is saved with every digit", async ({ page, workspace }) => {
  await workspace.signIn(page, "author", "/visualizations/new");
  await page.getByLabel("Id").fill("ops/chart");
  await editor(page).press("Control+a");
  await page.keyboard.insertText(
    "plotly:\n  data: [{type: bar, xsrc: a, ysrc: b}]\n  layout: {yaxis: {tick0: 9007199254740993}}\n",
  );
  await page.getByRole("button", { name: "Create draft" }).click();
  await page.getByRole("link", { name: "Edit" }).click();
  await typeAfter(page, "tick0", "\n");
  await page.keyboard.press("Shift+Home");
  await page.keyboard.insertText("description: Edited");
  await save(page);
  expect(await workspace.kubectl(["get", "visualization", "ops.chart", "--output=yaml"])).toContain(
    "tick0: 9007199254740993",
  );
});

test("a number that would be saved as another is marked", async ({ page, workspace }) => {
  await workspace.signIn(page, "author", "/visualizations/new");
  await editor(page).press("Control+a");
  await page.keyboard.insertText("plotly:\n  layout: {yaxis: {tick0: 01067, dtick: .inf, range: [0.50, 1e3]}}\n");
  await expect(editor(page).locator(".cm-lintRange-error")).toHaveText(["01067", ".inf"]);
});

test("each family's editor gives a body back as it was, and starts a new one", async ({ page, workspace }) => {
  await workspace.kubectl(["apply", "--filename", join(repository, "examples/dashboard")]);
  await workspace.ready("dashboard/demo.shop.sales");
  await workspace.signIn(page, "author", "/templates/demo.shop.countries");
  await expect(page.getByText("Git manages it")).toBeVisible();
  await expect(page.getByRole("link", { name: "Edit" })).toBeHidden();

  const examples = {
    pipelines: "totals",
    templates: "countries",
    dashboards: "sales",
    visualizations: "revenue-by-month",
    "parameter-sets": "places",
  };
  const token = await workspace.dp("author", "login");
  for (const [family, name] of Object.entries(examples)) {
    const read = (id: string) => workspace.api<{ definition: object }>(token, `GET /${family}/${id}`);
    const { definition } = await read(`demo.shop.${name}`);
    await workspace.api(token, `POST /${family}`, { id: "copies/copy", definition });
    await page.goto(workspace.url(`/${family}/copies.copy/edit`));
    await editor(page).press("Control+End");
    await page.keyboard.insertText("description: A copy");
    await save(page);
    expect((await read("copies.copy")).definition).toEqual({ ...definition, description: "A copy" });

    // A new dashboard has yet to be told its pipeline.
    await page.goto(workspace.url(`/${family}/new`));
    await expect(page.getByText(family === "dashboards" ? "1 problem" : "No problems")).toBeVisible();
  }
});
