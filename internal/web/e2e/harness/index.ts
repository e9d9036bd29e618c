import { join } from "node:path";
import { test as base, expect, type Page } from "@playwright/test";
import { Project } from "./project";
import { Workspace } from "./workspace";

export { manifest, psql } from "./workspace";
export { expect, type Workspace };

interface Fixtures {
  workspace: Workspace;
  project: Project;
  /** The statuses of the failures that a test brings about, which the browser logs as errors. */
  expectedStatuses: number[];
}

/** A test fails on any error in the console, which is also where a violation of the CSP goes. */
export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads what a fixture needs from this pattern.
  baseURL: ({}, use) => use(process.env.DP_UI_URL ?? process.env.DP_URL),
  // biome-ignore lint/correctness/noEmptyPattern: as above.
  expectedStatuses: ({}, use) => use([]),
  // biome-ignore lint/correctness/noEmptyPattern: as above.
  workspace: async ({}, use) => {
    const workspace = new Workspace();
    await workspace.create();
    await use(workspace);
    await workspace.delete();
  },
  project: async ({ page }, use) => {
    const project = new Project();
    await project.serve();
    await use(project);
    // The page keeps asking the server, so it goes first.
    await page.close();
    await project.delete();
  },
  context: async ({ context, expectedStatuses }, use) => {
    const errors: string[] = [];
    context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    context.on("weberror", (thrown) => errors.push(String(thrown.error())));
    await use(context);
    const expected = (error: string) => expectedStatuses.some((status) => error.includes(`a status of ${status}`));
    expect(errors.filter((error) => !expected(error))).toEqual([]);
  },
});

const laptop = { width: 1360, height: 860 };
const phone = { width: 390, height: 844 };

/**
 * Checks that the page, as it stands, fits a laptop and a phone. With DP_SCREENSHOTS set to a folder,
 * it also saves the page there, in light and in dark.
 */
export async function expectToFit(page: Page, name: string) {
  for (const [device, size] of Object.entries({ phone, laptop })) {
    await page.setViewportSize(size);
    await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(size.width);
    const folder = process.env.DP_SCREENSHOTS;
    if (!folder) continue;
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(folder, `${name}-${device}-${colorScheme}.png`), fullPage: true });
    }
  }
}
