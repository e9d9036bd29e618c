import { expect, expectToFit, test } from "./harness";

test("a link from dp login signs in, and leaves its token nowhere that a script can read", async ({
  page,
  workspace,
}) => {
  const link = new URL(await workspace.dp("viewer", "login", "--link"));
  await page.goto(link.pathname + link.hash);

  await expect(page.getByText("No pipelines yet")).toBeVisible();
  await expect(page).toHaveURL(workspace.url("/pipelines"));
  expect(
    await page.evaluate(() => document.cookie + JSON.stringify({ ...localStorage, ...sessionStorage })),
  ).not.toContain("dps_");

  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page.getByRole("heading", { name: "Sign in to Datapipelines" })).toBeVisible();
  await expectToFit(page, "sign-in");
});
