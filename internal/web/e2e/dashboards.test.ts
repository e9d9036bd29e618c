import { join } from "node:path";
import type { FrameLocator, Page } from "@playwright/test";
import { expect, expectToFit, manifest, psql, test, type Workspace } from "./harness";
import { repository } from "./harness/dev";
import { otherSite } from "./harness/site";
import { query } from "./shop";

const sales = "/dashboards/demo.shop.sales";

const tile = (page: Page | FrameLocator, name: string) => page.getByRole("region", { name, exact: true });

async function applyExample(workspace: Workspace) {
  await workspace.kubectl(["apply", "--filename", join(repository, "examples/dashboard")]);
  await workspace.ready("dashboard/demo.shop.sales");
}

/** The example's revenue in some countries, by their places in its list, as PostgreSQL works it out. */
function revenueOf(...places: number[]) {
  const total = "sum(n * 104729 % 50000 * (n % 7 + 2) / 4) * 0.01";
  const sql = `SELECT to_char(${total}, 'FM999,999,990.00') FROM generate_series(0::bigint, 4999) n WHERE n % 7 IN (${places})`;
  return psql(process.env.DP_TEST_POSTGRES ?? "", sql).then((amount) => `€${amount}`);
}

/** Applies the drafts of a dashboard and of its sources, each of which is the pipeline test/ID. */
async function applyDraft(workspace: Workspace, sources: Record<string, object>, tiles: object[]) {
  const ids = Object.keys(sources);
  const pins = ids.map((id) => ({ id, pipeline: { id: `test/${id}`, version: 1 } }));
  await workspace.apply(
    ...Object.values(sources),
    manifest("Dashboard", "test.board", { previewDrafts: true, sources: pins, tiles }),
  );
  await workspace.ready("dashboard/test.board");
}

test("filters cascade, and the address keeps them", async ({ page, workspace }) => {
  await applyExample(workspace);
  await workspace.signIn(page, "viewer", sales);
  const revenue = tile(page, "Revenue");
  await expect(revenue).toContainText(await revenueOf(0, 1, 2));
  await expect(tile(page, "Revenue by month").locator(".legendtext")).toHaveText(["France", "Germany", "Kenya"]);
  await expect(page.getByRole("button", { name: "Embed" })).toBeHidden();
  await expectToFit(page, "dashboard");

  await page.getByLabel("Region").selectOption({ label: "Asia and the Pacific" });
  await expect(revenue).toContainText(await revenueOf(3, 4));
  await page.getByRole("button", { name: "Countries" }).press("Enter");
  await expect(page.getByRole("group", { name: "Options of Countries" })).toContainText("IndiaJapan");
  await page.getByRole("checkbox", { name: "Japan" }).press("Space");
  await expect(revenue).toContainText(await revenueOf(4));
  await expectToFit(page, "dashboard-choosing");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("button", { name: "Countries" })).toBeFocused();

  await page.reload();
  await expect(page).toHaveURL(workspace.url(`${sales}?is.region=apac&in.countries=Japan`));
  await expect(revenue).toContainText(await revenueOf(4));

  await page.getByLabel("Region").selectOption({ label: "The Americas" });
  await expect(revenue).toContainText(await revenueOf(5, 6));
  await expect(page.getByText("A choice is no longer offered")).toBeVisible();

  await page.getByRole("button", { name: "Reset filters" }).click();
  await expect(tile(page, "Month by month")).toContainText("1 to 20 of 36");
  await tile(page, "Month by month").getByRole("button", { name: "Next page" }).click();
  await expect(tile(page, "Month by month")).toContainText("21 to 36 of 36");
});

test("another site frames a dashboard with a key, until it is revoked", async ({
  page,
  workspace,
  baseURL,
  expectedStatuses,
}) => {
  await applyExample(workspace);
  await workspace.signIn(page, "admin", sales);
  await page.getByRole("button", { name: "Embed" }).click();
  await page.getByLabel("Name").fill("portal");
  await page.getByRole("button", { name: "Make the key" }).click();
  const markup = await page.getByText("<iframe").innerText();
  expect(markup).toContain(`${baseURL}/embed/dashboards/`);

  await page.goto(await otherSite("text/html", markup.replace("#", "?theme=dark#")));
  const frame = page.frameLocator("iframe");
  await frame.getByLabel("Region").selectOption({ label: "The Americas" });
  await expect(tile(frame, "Revenue")).toContainText(await revenueOf(5, 6));
  await expect(tile(frame, "Revenue by month").locator(".legendtext")).toHaveText(["Brazil", "Canada"]);
  await expect(frame.locator("html")).toHaveCSS("color-scheme", "dark");
  await expect(frame.getByRole("navigation")).toHaveCount(0);
  await expectToFit(page, "dashboard-embedded");

  expectedStatuses.push(401);
  await workspace.dp("admin", "keys", "revoke", "portal");
  await frame.getByRole("button", { name: "Refresh" }).click();
  await expect(frame.getByRole("alert")).toBeVisible();
  await expect(tile(frame, "Revenue")).toContainText("Not loaded");
});

test("a draft's tiles fill in one by one, and stopping ends the query of the slow one", async ({ page, workspace }) => {
  const database = await workspace.addDatasource("slow", "");
  const sleeps = { id: "rows", type: "DQL", source: "slow", sql: "SELECT pg_sleep(100)::text AS n" };
  const sources = {
    quick: query("test.quick", "SELECT 42 AS n"),
    broken: query("test.broken", "SELECT error('no such luck') AS n"),
    slow: manifest("Pipeline", "test.slow", { nodes: [sleeps] }),
  };
  const tiles = Object.keys(sources).map((id) => ({ id, title: id, source: id, width: 4, kpi: { value: "n" } }));
  await applyDraft(workspace, sources, tiles);
  await workspace.signIn(page, "author", "/dashboards/test.board");
  await expect(tile(page, "quick")).toContainText("42");
  await expect(tile(page, "broken").getByRole("alert")).toContainText("no such luck");
  await expect(tile(page, "slow")).toHaveAttribute("aria-busy", "true");
  const sleeping = () =>
    psql(
      database,
      "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'",
    );
  await expect.poll(sleeping).toBe("1");
  await expectToFit(page, "dashboard-streaming");

  await page.getByRole("button", { name: "Stop" }).click();
  await expect(tile(page, "slow")).toContainText("Not loaded");
  await expect(tile(page, "quick")).toContainText("42");
  await expect.poll(sleeping).toBe("0");
});

test("tiles keep every digit, draw every kind of chart, and show markup as text", async ({ page, workspace }) => {
  const markup = '<a href="https://example.com">link</a><img src=x><b>bold</b>';
  const exact = `SELECT 12345678901234567890.125::DECIMAL(30, 3) AS big, -170.30::DECIMAL(9, 2) AS loss, 0.1255 AS share,
    '${markup}' AS label`;
  const grid = "SELECT n % 3 AS x, n // 3 AS y, n * 1000.25 AS z FROM range(9) t(n)";
  const charts = {
    heatmap: { xsrc: "x", ysrc: "y", zsrc: "z" },
    pie: { labelssrc: "x", valuessrc: "z" },
    scatter: { xsrc: "z", ysrc: "z", hovertemplate: "<b>%{y}</b>" },
    histogram: { xsrc: "z" },
    box: { xsrc: "x", ysrc: "z" },
    violin: { ysrc: "z" },
  };
  const columns = [
    { name: "big", format: { decimals: 2 } },
    { name: "loss", format: { prefix: "€" } },
    { name: "share", format: { percent: true } },
    { name: "label", label: "<i>label</i>" },
  ];
  await applyDraft(workspace, { exact: query("test.exact", exact), grid: query("test.grid", grid) }, [
    { id: "kpi", title: markup, source: "exact", width: 4, height: 2, kpi: { value: "big", comparison: "loss" } },
    { id: "table", title: "Table", source: "exact", width: 8, height: 2, table: { columns } },
    {
      id: "bar",
      title: "Bar",
      source: "exact",
      width: 12,
      plotly: { data: [{ type: "bar", xsrc: "label", ysrc: "big" }] },
    },
    ...Object.entries(charts).map(([type, trace]) => ({
      id: type,
      title: type,
      source: "grid",
      width: 4,
      plotly: { data: [{ type, ...trace }] },
    })),
  ]);
  await workspace.signIn(page, "author", "/dashboards/test.board");

  await expect(tile(page, markup)).toContainText("12,345,678,901,234,567,890.125");
  await expect(tile(page, "Table").getByRole("cell")).toHaveText([
    "12,345,678,901,234,567,890.13",
    "-€170.30",
    "12.55%",
    markup,
  ]);
  await expect(tile(page, "Bar").locator(".xtick text")).toHaveText(markup);
  for (const type of Object.keys(charts))
    await expect(tile(page, type).locator(`.${type.replace("histogram", "bar")}layer > *`)).toHaveCount(1);
  await tile(page, "scatter").locator(".point").nth(4).hover({ force: true });
  await expect(tile(page, "scatter").locator(".hovertext")).toContainText("4,001");
  await expect(page.locator(".dashboard-grid").locator("a, img, i")).toHaveCount(0);
  await expectToFit(page, "dashboard-charts");

  await tile(page, "Bar").getByRole("button", { name: "Show the rows" }).click();
  await expect(tile(page, "Bar").getByRole("cell", { name: "12345678901234567890.125" })).toBeVisible();
});
