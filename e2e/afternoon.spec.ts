// An admin's first afternoon, from an empty backend to the audit trail, by keyboard alone.

import type { Page } from "@playwright/test";
import { Shop } from "./fixtures/shop.ts";
import { callTool } from "./support/clients.ts";
import * as ui from "./support/console.ts";
import { enter, openTab, press } from "./support/keyboard.ts";
import { secretRef } from "./support/records.ts";
import { expect, PASSWORD } from "./support/test.ts";
import { test } from "./support/with-registry.ts";

const TOKEN = "sk-live-4f9a1c7e2b8d6035";
const SOURCE = `import isNumber from "is-number";
export const check = () => isNumber("42") && process.env.TOKEN.length;`;

const section = (page: Page, name: string) =>
  press(ui.link(page.getByRole("navigation", { name: "Main" }), name));

async function jump(page: Page, name: string): Promise<void> {
  await page.keyboard.press("ControlOrMeta+k");
  await enter(ui.select(page, "Server, tool or action"), name);
  await expect(page.getByRole("option", { selected: true })).toContainText(name);
  await page.keyboard.press("Enter");
}

async function save(page: Page, name: string): Promise<void> {
  await press(ui.button(page, "Save"));
  await expect(page.getByRole("tablist")).toBeVisible();
  await expect(ui.heading(page)).toHaveText(name);
}

test("an admin sets up, serves, repairs and audits without a pointer", async ({
  page,
  toolyard,
  upstreams,
  registry,
}) => {
  const shop = new Shop();
  const dialog = page.getByRole("dialog");
  const endpoint = `${toolyard.url}mcp/errands`;
  let key = "";

  await test.step("become the first admin", async () => {
    await page.goto(await toolyard.setupLink());
    await enter(ui.field(page, "Username"), "first");
    await enter(ui.field(page, "Password"), PASSWORD);
    await page.keyboard.press("Enter");
  });

  await test.step("import a config", async () => {
    const headers = { Authorization: `Bearer ${TOKEN}` };
    const mcpServers = { shop: { url: await upstreams.serve(shop.listener), headers } };
    await press(ui.button(page, "Import config"));
    await enter(ui.field(page, "Config, URL or command"), JSON.stringify({ mcpServers }));
    await press(ui.button(page, "Preview"));
    await press(ui.button(dialog, "Import"));
    await expect(ui.row(page, "shop")).toBeVisible();
  });

  await test.step("add from the registry", async () => {
    const remotes = [{ type: "streamable-http", url: await upstreams.sdk() }];
    registry.entries = [{ name: "com.example/sums", remotes }];
    await press(ui.button(page, "Browse registry"));
    await press(ui.button(dialog, "sums"));
    await save(page, "sums");
  });

  await test.step("write a script with a package and the imported secret", async () => {
    await jump(page, "New server");
    await enter(ui.field(page, "Name"), "Checks");
    await press(ui.radio(page, "Streamable HTTP"), "ArrowLeft");
    await press(ui.radio(page, "Python"), "ArrowRight");
    await enter(ui.source(page), SOURCE);
    await page.keyboard.press("Escape");
    await enter(ui.field(page, "Packages"), "is-number");
    await enter(ui.field(page, "Variable 1 name"), "TOKEN");
    await enter(ui.field(page, "Variable 1 value"), secretRef("shop/Authorization"));
    await press(ui.button(page, "Load tools"));
    await expect(ui.button(page, "Run")).toBeVisible(ui.INSTALLING);
    await press(ui.button(page, "Run"));
    await expect(ui.group(ui.output(page), "Text")).toHaveText(`${TOKEN.length}`);
    await save(page, "Checks");
  });

  await test.step("build a toolset", async () => {
    await section(page, "Toolsets");
    await press(ui.link(page, "New toolset"));
    await enter(ui.field(page, "Name"), "Errands");
    await press(ui.checkbox(page, "Hold back changed tools"), "Space");
    await press(ui.button(page, "shop"));
    await expect(ui.button(page, "Pick another server")).toBeFocused();
    await press(ui.checkbox(page, "buy"), "Space");
    await press(ui.button(page, "Pick another server"));
    await expect(page.getByRole("searchbox", { name: "Find a server or tool" })).toBeFocused();
    await press(ui.button(page, "sums"));
    await press(ui.checkbox(page, "add"), "Space");
    await save(page, "Errands");
  });

  await test.step("make a key and connect a client", async () => {
    await press(ui.button(page, "Connect"));
    await press(ui.button(dialog, "Create key"));
    key = await dialog.locator("code.shown-once").innerText();
    expect(await callTool(endpoint, key, "add", { a: 2, b: 3 })).toBe("5");
    await expect(dialog).toContainText("The first call has arrived");
    await page.keyboard.press("Escape");
    await expect(ui.button(page, "Connect")).toBeFocused();
  });

  await test.step("break a server, and find out why", async () => {
    await jump(page, "sums");
    await press(ui.link(page, "Edit"));
    await enter(ui.field(page, "URL"), await upstreams.closedPort());
    await save(page, "sums");
    await expect(page.getByRole("alert")).toContainText("Nothing is listening");
    await expect(callTool(endpoint, key, "add", { a: 2, b: 3 })).rejects.toThrow();
  });

  await test.step("roll it back", async () => {
    await openTab(ui.tab(page, "History"));
    await press(ui.button(page, /^Revision 1 /));
    await press(ui.button(page, "Restore"));
    await press(ui.button(dialog, "Restore"));
    await expect(ui.button(page, /^Revision 3 /)).toBeVisible();
    await expect(page.locator("main:focus-within")).toBeVisible();
    expect(await callTool(endpoint, key, "add", { a: 2, b: 3 })).toBe("5");
  });

  await test.step("see a changed tool, and accept it", async () => {
    shop.tools.buy = "Buys two items.";
    await jump(page, "shop");
    await press(ui.link(page, "Review the changes"));
    await expect(ui.region(page, "buy")).toContainText("Buys two items.");
    await expect(callTool(endpoint, key, "buy")).rejects.toThrow("held back");
    await press(ui.button(page, "Accept changes"));
    await expect(page.getByText("Last accepted by first")).toBeVisible();
    await expect(page.getByRole("tabpanel")).toBeFocused();
  });

  await test.step("delete a server, and bring it back", async () => {
    await jump(page, "Checks");
    await expect(ui.heading(page)).toHaveText("Checks");
    await press(ui.button(page, "Delete"));
    await press(ui.button(dialog, "Delete"));
    await press(ui.link(page, "Deleted"));
    await press(ui.button(page, "Restore Checks"));
    await press(ui.button(dialog, "Restore"));
    await expect(ui.heading(page)).toHaveText("Checks");
  });

  await test.step("read the audit trail", async () => {
    await section(page, "Activity");
    await openTab(ui.tab(page, "Audit"));
    const audit = page.getByRole("table", { name: "Audit" });
    await expect(audit).toContainText(/Restored.*Checks.*Deleted.*Checks.*API key.*Secret.*User/s);
    await expect(audit).not.toContainText(TOKEN);
  });
});
