// Changed tools, toolsets that hold them back, health checks, and status without a reload.

import { Shop } from "./fixtures/shop.ts";
import type { Api } from "./support/api.ts";
import * as ui from "./support/console.ts";
import { remote } from "./support/records.ts";
import { checkAccessibility, expect, test } from "./support/test.ts";

/** Registers a server and takes its baseline. `list` has Toolyard read its tools again. */
async function register(api: Api, url: string) {
  const { id } = await api.post("mcp-servers", { name: "Shop", transport: remote(url) });
  const list = () => api.send("GET", `mcp-servers/${id}/tools`);
  await list();
  return { id, list };
}

test("a change is flagged, shown, and accepted only as it was seen", async ({
  page,
  signIn,
  toolyard,
  upstreams,
  guard,
}) => {
  const shop = new Shop();
  const url = await upstreams.serve(shop.listener);
  const { id, list } = await register(toolyard.api, url);
  await toolyard.api.post("mcp-servers", { name: "Other", transport: remote(url) });
  await signIn("developer");
  await page.goto("./");
  await expect(ui.row(page, "Shop")).toContainText("Healthy");

  shop.tools = { buy: "Buys one <b>costly</b> item.", lend: "Lends one item." };
  await list();
  await expect(ui.row(page, "Shop")).toContainText("Tools changed");
  await ui.select(page, "Status").selectOption("Tools changed");
  await expect(ui.row(page, "Other")).toBeHidden();
  await page.reload();
  await expect(page.getByRole("rowheader")).toHaveText([/^Shop/]);
  await ui.link(page, "Shop").click();
  await ui.link(page, "Review the changes").click();
  const description = ui.group(ui.region(page, "buy"), "Description");
  await expect(description).toContainText("Buys one item.");
  await expect(description).toContainText("Buys one <b>costly</b> item.");
  await expect(ui.region(page, "lend").getByRole("heading")).toContainText("Added");
  await expect(ui.region(page, "sell").getByRole("heading")).toContainText("Removed");
  await checkAccessibility(page);

  shop.tools.buy = "Buys\u200b everything.";
  await list();
  await page.waitForResponse(`**/${id}/status`);
  await expect(description).toContainText("costly");
  guard.expectHttpFailure(409, "tool-review/accept");
  await ui.button(page, "Accept changes").click();
  await expect(page.getByRole("alert")).toContainText("changed again");
  await expect(description).toContainText("Buys\\u{200b} everything.");
  await ui.button(page, "Accept changes").click();
  await expect(page.getByText("Last accepted by developer")).toBeVisible();
  await ui.tab(page, "Overview").click();
  await expect(ui.link(page, "Review the changes")).toBeHidden();
});

test("a toolset shows what has gone and what it holds back", async ({
  page,
  signIn,
  toolyard,
  upstreams,
}) => {
  const shop = new Shop();
  const { id, list } = await register(toolyard.api, await upstreams.serve(shop.listener));
  const tools = ["buy", "sell"].map((tool) => ({ serverId: id, tool }));
  const kit = await toolyard.api.post("toolsets", { name: "Kit", tools });
  await signIn("developer");
  await page.goto(`toolsets/${kit.id}`);
  const source = ui.link(ui.row(page, "buy"), "Shop");
  await source.focus();
  shop.tools = { buy: "Buys everything." };
  await list();
  await expect(ui.row(page, "buy")).toContainText("Changed");
  await expect(ui.row(page, "sell")).toContainText("Gone");
  await expect(source).toBeFocused();

  await ui.link(page, "Edit").click();
  await ui.checkbox(page, "Hold back changed tools").check();
  await ui.button(page, "Save").click();
  await expect(ui.row(page, "buy")).toContainText("Held back");
  await checkAccessibility(page);
  await ui.link(page, "Review the change").click();
  await ui.button(page, "Accept changes").click();
  await expect(page.getByText("Last accepted by developer")).toBeVisible();
  await page.goBack();
  await expect(ui.row(page, "sell")).toContainText("Gone");
  await expect(ui.row(page, "buy")).not.toContainText("Held back");
  shop.tools = { buy: "Buys the shop." };
  await list();
  await expect(page.getByText("Tools held back: 1.")).toBeVisible();
});

test("a server's page follows its health checks", async ({ page, signIn, toolyard, upstreams }) => {
  const shop = new Shop();
  const { id } = await register(toolyard.api, await upstreams.serve(shop.listener));
  await signIn("developer");
  await page.goto(`servers/${id}/edit`);
  const interval = ui.field(page, /^Health check/);
  await interval.fill("soon");
  await ui.button(page, "Save").click();
  await ui.expectFieldError(interval, /from 1 to 86,?400/);
  await interval.fill("1");
  await ui.save(page);
  const check = ui.region(page, "Health check");
  await expect(check).toContainText("The last check passed");

  await ui.tab(page, "Overview").click();
  shop.isBroken = true;
  await ui.disclose(check, "Why it failed");
  await expect(check).toContainText(/or a proxy in front of it, is failing.*Out of stock/s);
  await expect(page.getByText(/^Failing/)).toBeVisible();
  await checkAccessibility(page);
  shop.isBroken = false;
  await expect(check).toContainText("The last check passed");
  await expect(page.getByText("Healthy")).toBeVisible();
});

test.describe("behind nginx", () => {
  test.use({ deployment: "nginx-proxy" });

  test("the list follows status in place, until the session ends", async ({
    page,
    context,
    signIn,
    toolyard,
    upstreams,
    guard,
  }) => {
    const shop = new Shop();
    const url = await upstreams.serve(shop.listener);
    for (let n = 0; n < 40; n++) {
      await toolyard.api.post("mcp-servers", { name: `Another ${n}`, transport: remote(url) });
    }
    const { list } = await register(toolyard.api, url);
    await signIn("developer");
    await page.goto("./");
    const tick = ui.checkbox(page, "Select Shop");
    await tick.check();
    const scrolled = await page.evaluate(() => scrollY);
    expect(scrolled).toBeGreaterThan(0);

    shop.isBroken = true;
    await list();
    await expect(ui.row(page, "Shop")).toContainText("Failing");
    await expect(tick).toBeChecked();
    await expect(tick).toBeFocused();
    expect(await page.evaluate(() => scrollY)).toBe(scrolled);

    guard.expectHttpFailure(401, "status-changes");
    await context.clearCookies();
    await expect(page.getByRole("dialog").getByLabel("Password")).toBeVisible();
  });
});
