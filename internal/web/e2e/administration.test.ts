import { expect, expectToFit, test } from "./harness";

const tables = `
  CREATE TABLE orders (id bigint PRIMARY KEY, total numeric(22, 2) NOT NULL, note text);
  COMMENT ON COLUMN orders.total IS 'In <b>cents</b>';
  INSERT INTO orders VALUES (1, 12345678901234567890.10, '<img src=x>');
  CREATE TABLE "<i>odd/name</i>" (n integer);
  ANALYZE;`;

test("an admin who has a URL registers a database, and the API never sees that URL", async ({ page, workspace }) => {
  const url = `${await workspace.addDatasource("first", tables)}?application_name=it's $(mine)`;
  const reader = { apiGroups: [""], resources: ["secrets"], verbs: ["get"] };
  await workspace.apply({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "Role",
    metadata: { name: "secrets" },
    rules: [reader],
  });
  await workspace.kubectl(["create", "rolebinding", "secrets", "--role=secrets", "--user=admin"]);
  const sent: string[] = [];
  page.on("request", (request) => sent.push(request.url() + request.postData()));
  await workspace.signIn(page, "admin", "/datasources");

  await page.getByRole("button", { name: "Register a datasource" }).click();
  await page.getByLabel("Name").fill("shop");
  await page.getByLabel("Kind").selectOption("Trino");
  await page.getByLabel("URL").fill(url);
  await expect(page.getByLabel("Kind")).toHaveValue("postgres");
  await page.getByLabel("Description").fill("The <b>shop's</b> orders");
  await expectToFit(page, "datasource-new");
  const command = await page.getByText(/^kubectl /).innerText();
  await page.getByRole("button", { name: "Register", exact: true }).click();
  await expect(page.getByText("Not ready")).toBeVisible();

  await workspace.shell(command);
  const stored = () => workspace.kubectl(["get", "secret", "shop", "--output=jsonpath={.data.uri}"]).then(atob);
  expect(await stored()).toBe(url);
  await expect(page.getByRole("navigation", { name: "Tables" })).toBeVisible();
  await page.getByRole("button", { name: "Test" }).click();
  await expect(page.getByText("It answers")).toBeVisible();

  await page.getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("URL").fill(`${url}2`);
  await workspace.shell(await page.getByText(/^kubectl /).innerText());
  expect(await stored()).toBe(`${url}2`);
  await page.getByLabel("Who may write").selectOption("Drafts too");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(sent.join()).not.toContain(new URL(url).password);

  await page.getByRole("navigation", { name: "Breadcrumbs" }).getByRole("link").click();
  await expect(
    page.getByRole("row", { name: "shop The <b>shop's</b> orders PostgreSQL Drafts too Ready" }),
  ).toBeVisible();
  await expectToFit(page, "datasources");
});

test("an author browses a datasource, and records, verifies and retires a fact", async ({ page, workspace }) => {
  await workspace.addDatasource("shop", tables);
  await workspace.signIn(page, "author", "/datasources/shop");
  await page.getByRole("link", { name: "<i>odd/name</i>" }).click();
  await expect(page.getByRole("table", { name: "Columns" })).toContainText("integer");
  await expect(page.getByRole("button", { name: /^(Edit|Delete)/ })).toHaveCount(0);
  await page.getByRole("link", { name: "orders" }).click();
  await expect(page.getByRole("cell", { name: "In <b>cents</b>" })).toBeVisible();
  await page.getByText("Some of its rows").click();
  await expect(page.getByRole("table", { name: "Some rows" }).getByRole("cell")).toHaveText([
    "1",
    "12345678901234567890.10",
    "<img src=x>",
  ]);

  await page.getByRole("button", { name: "Record a fact" }).click();
  await page.getByLabel("What is so").fill("Totals are in cents, before tax.");
  await page.getByLabel("Column", { exact: true }).fill("total");
  await page.getByLabel("A query that shows it").fill("SELECT max(total) FROM orders");
  await page.getByRole("button", { name: "Record", exact: true }).click();
  await expect(page.getByRole("article")).toContainText("Observed");
  await expectToFit(page, "datasource");

  await page.getByRole("tab", { name: "Learned facts" }).click();
  await page.getByRole("button", { name: "Verify" }).click();
  await expect(page.getByRole("article")).toContainText("Verified");
  await page.getByRole("button", { name: "Retire" }).click();
  await page.getByLabel("Why it no longer holds").fill("Tax is included now.");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Nothing has been learned yet")).toBeVisible();
});

test("a key works until it is revoked, and the audit log has both", async ({ page, workspace }) => {
  await workspace.signIn(page, "admin", "/keys");
  await expect(page.getByText("No keys yet")).toBeVisible();
  const commands = new Map<string, string>();
  for (const kind of ["Agent", "Promotion", "Program"]) {
    await page.getByRole("button", { name: "New key" }).click();
    await page.getByLabel("Name").fill(kind.toLowerCase());
    await page.getByLabel("For", { exact: true }).selectOption(kind);
    if (kind === "Agent") await expectToFit(page, "key-new");
    await page.getByRole("button", { name: "Make the key" }).click();
    commands.set(kind, await page.getByText(/^(claude|kubectl|curl) /).innerText());
    if (kind === "Agent") await expectToFit(page, "key-secret");
    await page.getByRole("button", { name: "Done" }).click();
  }
  const tryProgram = () => workspace.shell(commands.get("Program") ?? "");
  expect(await tryProgram()).toContain('"role":"author"');
  await expect(page.getByText("dpk_")).toHaveCount(0);
  await expectToFit(page, "keys");

  await page.getByRole("button", { name: "Revoke program" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect(page.getByRole("row", { name: /program/ })).toHaveCount(0);
  expect(await tryProgram()).toContain('"error"');

  await page.getByRole("link", { name: "Audit log" }).click();
  await expect(page.getByRole("button", { name: "Key created" })).toHaveCount(3);
  await expectToFit(page, "audit");
  await page.getByLabel("About").fill("program");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("table").getByRole("button")).toHaveText(["Key revoked", "Key created"]);
  await page.getByRole("button", { name: "Key revoked" }).click();
  await expect(page.getByRole("dialog")).toContainText("auth.api_key.revoked");

  await workspace.signIn(page, "releaser");
  await expect(page.getByRole("link", { name: "Datasources" })).toBeVisible();
  await expect(page.getByRole("link", { name: /^(Keys|Audit log)$/ })).toHaveCount(0);
});
