// A release comes in two downloads, and the server list needs only the first.

import { globSync, statSync } from "node:fs";
import { root } from "./support/programs.ts";
import { stdio } from "./support/records.ts";
import { expect, test } from "./support/test.ts";

const SECOND = "**/split_deferred.wasm";
const assets = (name) => globSync(`${root}/dist/assets/*/${name}`);

test.beforeEach(async ({ toolyard, signIn }) => {
  test.skip(assets("console.wasm.br").length === 0, "only a release bundle is split");
  await toolyard.api.post("mcp-servers", { name: "Weather", transport: stdio("weather") });
  await signIn("developer");
});

test("the first download stays within its budget", () => {
  const bytes = assets("console.*.br").reduce((sum, file) => sum + statSync(file).size, 0);
  expect(bytes).toBeLessThan(300_000);
});

test("the list works before the rest has arrived, and a page waits for it", async ({ page }) => {
  const { promise: released, resolve: release } = Promise.withResolvers<void>();
  await page.route(SECOND, (route) => released.then(() => route.continue()));
  const asked = page.waitForRequest(SECOND);
  await page.goto("servers");
  await asked;
  await page.getByRole("searchbox").fill("weath");
  await expect(page).toHaveURL(/q=weath/);
  await page.keyboard.press("ControlOrMeta+k");
  await expect(page.getByRole("dialog").getByRole("status")).toHaveText(/Loading/);
  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: "Weather" }).click();
  await expect(page.getByRole("main").getByRole("status")).toHaveText(/Loading/);
  release();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(/Weather/);
});

test("a dialog that had to wait gives the focus back to its button", async ({ page }) => {
  const { promise: released, resolve: release } = Promise.withResolvers<void>();
  await page.route(SECOND, (route) => released.then(() => route.continue()));
  await page.goto("servers");
  const opener = page.getByRole("button", { name: "Import config" });
  await opener.press("Enter");
  await expect(page.getByRole("dialog").getByRole("status")).toHaveText(/Loading/);
  release();
  await expect(page.getByRole("dialog").getByRole("textbox")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(opener).toBeFocused();
});

test("a page whose code did not arrive says so, and Retry brings it", async ({ page, guard }) => {
  guard.allowOutage();
  guard.expectError(/Failed to fetch/);
  await page.route(SECOND, (route) => route.abort());
  await page.goto("secrets");
  await expect(page.getByRole("alert")).toContainText("did not answer");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Secrets");
  await page.unroute(SECOND);
  await page.getByRole("button", { name: "Retry" }).click();
  await expect(page.getByText("No secrets yet")).toBeVisible();
});
