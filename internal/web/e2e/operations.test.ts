import { readFile } from "node:fs/promises";
import { expect, expectToFit, manifest, psql, test } from "./harness";
import { query, Shop } from "./shop";

const release = { version: 1 };

test("a failed run leads with the node that failed, even in a child, and can be repeated", async ({
  page,
  workspace,
}) => {
  await Shop.open(workspace);
  const divide = "SELECT id, 100 / (id - :id) AS share FROM customers";
  const parameters = { id: { type: "INTEGER", default: 7 } };
  const nodes = [
    {
      id: "count",
      type: "DQL",
      source: "shop",
      sql: "SELECT id FROM orders, pg_sleep(0.05)",
      output: { target: "tempdb", table: "ids" },
    },
    {
      id: "shares",
      type: "PIPELINE",
      pipeline: { id: "ops/shares", version: 1 },
      output: { target: "tempdb", table: "shares" },
      dependsOn: ["count"],
    },
    { id: "report", type: "DQL", source: "tempdb", sql: "SELECT * FROM shares", dependsOn: ["shares"] },
  ];
  await workspace.apply(
    manifest("Pipeline", "ops.shares", {
      release,
      parameters,
      nodes: [{ id: "divide", type: "DQL", source: "shop", sql: divide }],
    }),
    manifest("Pipeline", "ops.nightly", { release, nodes }),
  );
  await workspace.ready("pipeline/ops.nightly");
  await workspace.dp("viewer", "run", "sales/revenue/by_region", "--param=since=2026-02-01");
  await expect(workspace.dp("author", "run", "ops/nightly")).rejects.toThrow("division by zero");

  await workspace.signIn(page, "viewer", "/runs");
  const runs = page.getByRole("table", { name: "Runs" }).getByRole("link");
  await expect(runs).toHaveCount(2);
  await expectToFit(page, "runs");
  await page.getByLabel("When").selectOption("The last hour");
  await page.getByLabel("Status").selectOption("Failed");
  await expect(runs).toHaveText([/ops\/nightly.*division by zero/]);
  await runs.click();

  const cause = page.getByRole("region", { name: "Root cause" });
  await expect(cause).toContainText("The node divide failed on shop, in ops/shares");
  await expect(cause.getByRole("textbox")).toHaveText(divide);
  await expect(page.getByRole("region", { name: "Timeline" }).getByRole("listitem")).toHaveText([
    /count1,000 rows/,
    /sharesFailed/,
    /reportAborted/,
  ]);
  await expectToFit(page, "run-failed");

  await page.goto(workspace.url("/runs?by=viewer"));
  await runs.click();
  await page.getByRole("button", { name: "Repeat this run" }).click();
  const first = page.url();
  await page.getByRole("dialog").getByRole("button", { name: "Repeat" }).click();
  await expect(page).not.toHaveURL(first);
  await expect(page.getByRole("table", { name: "Result" })).toContainText("latam");
  await expect(page.getByText("since=2026-02-01")).toBeVisible();
  await expectToFit(page, "run");
});

test("a releaser makes a schedule, runs it, backfills it and suspends it", async ({
  page,
  workspace,
  expectedStatuses,
}) => {
  const database = await workspace.addDatasource(
    "log",
    "CREATE TABLE days (day date CHECK (day <> '2026-01-03'), note text)",
  );
  const parameters = { interval_start: { type: "DATE", required: true }, note: { type: "STRING", required: true } };
  const nodes = [{ id: "note", type: "DML", source: "log", sql: "INSERT INTO days VALUES (:interval_start, :note)" }];
  await workspace.apply(manifest("Pipeline", "ops.note-day", { release, parameters, nodes }));
  await workspace.ready("pipeline/ops.note-day");
  await workspace.signIn(page, "releaser", "/schedules");
  await expect(page.getByText("No schedules yet")).toBeVisible();

  await page.getByRole("button", { name: "New schedule" }).click();
  await page.getByLabel("Name").fill("daily");
  await page.getByLabel("Pipeline").fill("ops/note_day");
  await page.getByLabel("note", { exact: true }).fill("<b>noted</b>");
  await page.getByLabel("Cron expression").fill("30 2 * * *");
  await expect(page.getByText("Every day at 02:30")).toBeVisible();
  await page.getByLabel("Time zone").fill("Mars");
  expectedStatuses.push(400);
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByLabel("Time zone")).toHaveAttribute("aria-invalid", "true");
  await expectToFit(page, "schedule-new");
  await page.getByLabel("Time zone").fill("Europe/Berlin");
  await page.getByRole("button", { name: "Save" }).click();

  await page.getByRole("button", { name: "Suspend" }).click();
  await expect(page.getByText("Suspended", { exact: true })).toBeVisible();
  expect(await workspace.kubectl(["get", "schedule", "daily", "--output=jsonpath={.spec.suspend}"])).toBe("true");
  await page.getByRole("button", { name: "Run now" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Run" }).click();
  await expect(page.getByRole("table", { name: "Windows" })).toContainText("Succeeded");
  await page.getByRole("button", { name: "Resume" }).click();
  await expect(page.getByText(/02:30 \(in /)).toBeVisible();
  await expectToFit(page, "schedule");

  await page.getByRole("button", { name: "Backfill" }).click();
  await page.getByLabel("Windows that start from").fill("2026-01-01");
  await page.getByLabel("and before").fill("2026-01-05");
  await page.getByRole("button", { name: "Start" }).click();
  await expect(page.getByText("3 of 4 windows succeeded, 1 failed")).toBeVisible();
  await expect(page.getByRole("table", { name: "Windows" })).toContainText("3 Jan 2026, 02:30 to 4 Jan 2026, 02:30");
  expect(await psql(database, "SELECT * FROM days WHERE day < '2026-02-01' ORDER BY 1")).toBe(
    ["01", "02", "04"].map((day) => `2026-01-${day}|<b>noted</b>`).join("\n"),
  );
  await expectToFit(page, "backfill");

  await workspace.signIn(page, "viewer", "/schedules");
  await expect(page.getByRole("table", { name: "Backfills" })).toContainText("Failed");
  await expectToFit(page, "schedules");
  await page.getByRole("link", { name: /^daily/ }).click();
  await expect(page.getByText("note=<b>noted</b>")).toBeVisible();
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
});

test("a lost run blocks its schedule until a releaser unblocks it", async ({ page, workspace, expectedStatuses }) => {
  // The connection breaks as the insert commits, so no one knows whether it did.
  await workspace.addDatasource(
    "shaky",
    `CREATE TABLE notes (n integer);
     CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); RETURN NULL; END';
     CREATE CONSTRAINT TRIGGER hang_up AFTER INSERT ON notes INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION hang_up();`,
  );
  await workspace.apply(
    manifest("Pipeline", "ops.note", {
      release,
      nodes: [{ id: "note", type: "DML", source: "shaky", sql: "INSERT INTO notes VALUES (1)" }],
    }),
    manifest("Schedule", "yearly", { pipeline: { id: "ops/note" }, cron: "@yearly" }),
  );
  await workspace.ready("pipeline/ops.note");
  await workspace.dp("releaser", "schedule", "run", "yearly");
  await workspace.signIn(page, "releaser", "/schedules/yearly");
  await expect(page.getByRole("alert")).toContainText("No tick starts");
  await expectToFit(page, "schedule-blocked");

  await page.getByRole("button", { name: "Unblock" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Unblock" }).click();
  await expect(page.getByText("Active", { exact: true })).toBeVisible();
  // The page may read the schedule once more as it leaves.
  expectedStatuses.push(404);
  await page.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByText("No schedules yet")).toBeVisible();
});

test("an endpoint's sample call works as it is shown", async ({ page, workspace }) => {
  const parameters = {
    year: { type: "INTEGER", required: true, description: "A calendar year" },
    customer: { type: "STRING", fromCaller: { attribute: "customer" } },
  };
  await workspace.apply(
    query("shop.purchases", "SELECT :customer AS customer, :year AS year", { release, parameters }),
  );
  await workspace.ready("pipeline/shop.purchases");
  await workspace.signIn(page, "admin", "/endpoints");
  await page.getByRole("button", { name: "New endpoint" }).click();
  await page.getByLabel("Name").fill("purchases");
  await page.getByLabel("Pipeline").fill("shop/purchases");
  await page.getByLabel("Path").fill("/shop/v1/purchases/{year}");
  await page.getByRole("button", { name: "Publish" }).click();

  await page.getByRole("button", { name: "Make a key for it" }).click();
  await page.getByLabel("Name").fill("app");
  await expect(page.getByLabel("Attributes")).toHaveValue("customer=");
  await page.getByLabel("Attributes").fill("customer=a=b");
  await page.getByRole("button", { name: "Make the key" }).click();
  const curl = await page.getByRole("dialog").getByText(/^curl/).innerText();
  expect(await workspace.shell(curl)).toContain('"a=b"');
  await page.getByRole("button", { name: "Done" }).click();
  await expect(page.getByRole("table", { name: "Runs" })).toContainText("Succeeded");
  await expectToFit(page, "endpoint");

  await page.getByRole("navigation", { name: "Breadcrumbs" }).getByRole("link").click();
  await expect(page.getByRole("table", { name: "Endpoints" })).toContainText("/api/shop/v1/purchases/{year}");
  await expectToFit(page, "endpoints");
  const downloading = page.waitForEvent("download");
  await page.getByRole("button", { name: "OpenAPI" }).click();
  expect(await readFile(await (await downloading).path(), "utf8")).toContain("/shop/v1/purchases/{year}");
});
