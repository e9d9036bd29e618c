import { expect, expectToFit, test } from "./harness";

const revenue = "models/marts/monthly_revenue.sql";

test("a dbt model has its story, its lineage and sample rows", async ({ page, project }) => {
  await page.goto(project.url("/"));
  await expect(page.getByText("To edit, open the link")).toBeVisible();
  await expect(page.getByRole("button", { name: /^stg_orders/ })).toBeVisible();
  await expectToFit(page, "project-graph");

  await page.getByRole("link", { name: "Models" }).click();
  await page.getByLabel("Search").fill("monthly");
  await page.keyboard.press("Enter");
  await expectToFit(page, "project-models");
  await page.getByRole("link", { name: /^monthly_revenue Revenue by/ }).click();
  const panel = page.getByRole("tabpanel");
  await expect(panel).toContainText("cancelled");
  await expect(page.getByRole("button", { name: "Edit descriptions" })).toBeHidden();
  await page.getByRole("checkbox", { name: "business wording" }).click();
  await expect(panel).toContainText("monthly revenue is made from");
  await expectToFit(page, "project-story");

  await page.getByRole("tab", { name: "Columns and lineage" }).click();
  await page.getByRole("button", { name: "Trace revenue" }).click();
  await expect(page.getByRole("figure", { name: "Lineage of revenue" })).toContainText("shop.payments");
  await expectToFit(page, "project-lineage");

  await page
    .getByRole("figure", { name: "Its neighbours" })
    .getByRole("button", { name: /^orders Model/ })
    .click();
  await expect(page.getByRole("heading", { name: "orders", exact: true })).toBeVisible();
  await page.getByRole("tab", { name: "Impact" }).click();
  await expect(panel).toContainText("board_report");
  await page.getByRole("tab", { name: "Sample rows" }).click();
  const orders = (await project.read("sample_data/shop.orders.csv")).trim().split("\n").length - 1;
  await expect(panel).toContainText(`All ${orders} rows`);
  await expectToFit(page, "project-sample");
});

test("a description is saved into its YAML file, and an edit on disk shows by itself", async ({ page, project }) => {
  const markup = "In <b>euros</b>: <img src=x>";
  const before = await project.read("models/marts/marts.yml");
  await page.goto(project.link);
  await page.getByRole("button", { name: /^orders Model/ }).click();
  expect(page.url()).not.toContain("token");
  await page.getByRole("button", { name: "Edit descriptions" }).click();
  await page.getByLabel("amount", { exact: true }).fill(markup);
  await expectToFit(page, "project-describe");
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByRole("tab", { name: "Columns and lineage" }).click();
  await expect(page.getByRole("table", { name: "Columns" })).toContainText(markup);
  const after = (await project.read("models/marts/marts.yml")).split("\n");
  expect(after.filter((line) => !before.includes(line))).toEqual([expect.stringContaining(markup)]);

  await project.write("models/marts/marts.yml", before.replace("One row for each order", "A row for each order"));
  await expect(page.getByText("A row for each order, with what was paid")).toBeVisible();
});

test("a proposal shows what it changes and reaches, and accepting it writes its files", async ({ page, project }) => {
  const content = (await project.read(revenue)).replace("<> 'cancelled'", "not in ('cancelled', 'refunded')");
  const refunds = "select order_id, amount\nfrom {{ ref('orders') }}\nwhere status = 'refunded'\n";
  await page.goto(project.link);
  await project.propose("Leave <b>refunds</b> out of revenue", [
    { path: revenue, content },
    { path: "models/marts/refunds.sql", content: refunds },
  ]);
  await page.getByRole("link", { name: "Proposals 1" }).click();
  await expectToFit(page, "proposals");
  await page.getByRole("link", { name: /^Leave <b>refunds<\/b> out/ }).click();

  const graph = page.getByRole("figure", { name: "The graph afterwards" });
  await expect(graph.getByRole("button", { name: "refunds Added" })).toHaveAttribute("data-tone", "good");
  await expect(graph.getByRole("button", { name: "monthly_revenue Modified" })).toHaveAttribute("data-tone", "warn");
  await expect(graph.getByRole("button", { name: /Affected$/ })).toHaveCount(1);
  await expect(page.getByRole("region", { name: "What it reaches" })).toContainText("Cancelled orders earn nothing");
  await expect(page.getByRole("textbox", { name: revenue })).toContainText("not in ('cancelled', 'refunded')");
  await page.getByLabel("Your comment").fill("Agreed with <i>finance</i>.");
  await page.getByRole("button", { name: "Comment" }).click();
  await expect(page.getByRole("region", { name: "Comments" }).getByRole("article")).toContainText("<i>finance</i>");
  await expectToFit(page, "proposal");

  await page.getByRole("button", { name: "Accept" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Accept" }).click();
  await expect(page.getByText("Accepted", { exact: true })).toBeVisible();
  expect([await project.read(revenue), await project.read("models/marts/refunds.sql")]).toEqual([content, refunds]);
  await page.getByRole("link", { name: "Models" }).click();
  await expect(page.getByRole("link", { name: /^refunds/ })).toBeVisible();
});

test("a file that has changed since is overwritten only when the person insists", async ({
  page,
  project,
  expectedStatuses,
}) => {
  const original = await project.read(revenue);
  await project.propose("Remove it", [{ path: revenue }]);
  await project.propose("Sort it", [{ path: revenue, content: `${original}order by 1\n` }]);
  await project.write(revenue, `-- mine\n${original}`);
  await page.goto(project.link);
  await page.getByRole("link", { name: "Proposals" }).click();
  await page.getByRole("link", { name: "Remove it" }).click();
  await page.getByRole("button", { name: "Reject" }).click();
  await page.getByLabel("Reason").fill("The board reads it.");
  await page.getByRole("dialog").getByRole("button", { name: "Reject" }).click();
  await expect(page.getByText("Rejected", { exact: true })).toBeVisible();

  await page.goBack();
  await page.getByRole("link", { name: "Sort it" }).click();
  await expect(page.getByText("Files have changed since this was proposed")).toBeVisible();
  expectedStatuses.push(409);
  await page.getByRole("button", { name: "Accept" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Accept" }).click();
  await expect(page.getByRole("alert")).toContainText(revenue);
  expect(await project.read(revenue)).toContain("-- mine");
  await expectToFit(page, "proposal-stale");
  await page.getByRole("button", { name: "Accept anyway" }).click();
  await expect(page.getByText("Accepted", { exact: true })).toBeVisible();
  expect(await project.read(revenue)).toBe(`${original}order by 1\n`);
});

test("a term that is added to the glossary words the stories", async ({ page, project }) => {
  await page.goto(project.link);
  await page.getByRole("link", { name: "Glossary and rules" }).click();
  await expect(page.getByRole("table", { name: "Business rules" })).toContainText("Cancelled orders earn nothing");
  await page.getByRole("button", { name: "New term" }).click();
  await page.getByLabel("Name in SQL").fill("order_count");
  await page.getByLabel("What the business calls it").fill("Baskets");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("table", { name: "Glossary" })).toContainText("Baskets");
  await expectToFit(page, "project-glossary");
  await page.goto(project.url("/nodes/monthly_revenue?wording=business"));
  await expect(page.getByRole("tabpanel")).toContainText("Baskets");
});

test("a model is explained by AI only for the person, and when they ask", async ({ page, project }) => {
  await page.goto(project.url("/nodes/orders"));
  await expect(page.getByRole("tabpanel")).toContainText("stg_payments");
  await expect(page.getByRole("button", { name: "Explain with AI" })).toBeHidden();
  await page.goto(project.link);
  await page.getByRole("button", { name: /^orders Model/ }).click();
  await page.getByRole("button", { name: "Explain with AI" }).click();
  await expect(page.getByRole("region", { name: "AI explanation" })).toContainText("A <b>mock</b> wrote this.");
});
