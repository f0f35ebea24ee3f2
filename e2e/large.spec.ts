// Results and lists that are too long to draw at once: all of each can still be reached.

import { json, text } from "node:stream/consumers";
import type { Locator } from "@playwright/test";
import { imageResult, textResult, toolName, upstream } from "./fixtures/shelves.ts";
import * as ui from "./support/console.ts";
import { remote } from "./support/records.ts";
import { expect, test } from "./support/test.ts";

test.beforeEach(({ signIn }) => signIn("developer"));

async function download(button: Locator) {
  const [file] = await Promise.all([button.page().waitForEvent("download"), button.click()]);
  return file.createReadStream();
}

test("a large result is shown in part, and each part can be had whole", async ({
  page,
  toolyard,
  upstreams,
}) => {
  const long = `${'語 "quoted" ]},\n'.repeat(10_000)}The end.`;
  const notes = Array.from({ length: 60 }, (_, n) => ({ type: "text", text: `Note ${n}` }));
  const structuredContent = { ids: Array.from({ length: 20_000 }, (_, n) => n) };
  const result = {
    content: [...textResult(long).content, ...notes, ...imageResult(100).content],
    structuredContent,
  };
  const transport = remote(await upstreams.serve(upstream(1, result)));
  const { id } = await toolyard.api.post("mcp-servers", { name: "Large", transport });
  await page.goto(`servers/${id}`);
  const output = await ui.run(page);

  await expect(ui.group(output, "Text")).toHaveCount(50);
  await expect(output).toContainText("and 12 more");
  await ui.button(output, "Show more").click();
  await expect(ui.group(output, "Text").last()).toHaveText("Note 59");
  await expect(output.getByRole("img", { name: "Image" })).toHaveJSProperty("naturalWidth", 100);
  await expect(ui.group(output, "Text").first()).not.toContainText("The end.");
  await ui.disclose(output, "Raw JSON");
  const downloads = ui.button(output, "Download all");
  expect(await text(await download(downloads.nth(0)))).toBe(long);
  expect(await json(await download(downloads.nth(1)))).toEqual(structuredContent);
  expect(await json(await download(downloads.nth(2)))).toEqual(result);
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await ui.button(output, "Copy Structured content").click();
  await expect(page.getByText("Copied.")).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
    JSON.stringify(structuredContent, null, 2),
  );
});

test("tools past the first page are picked, saved and found", async ({
  page,
  toolyard,
  upstreams,
}) => {
  const transport = remote(await upstreams.serve(upstream(70)));
  await toolyard.api.post("mcp-servers", { name: "Shelves", transport });
  await page.goto("toolsets/new");
  await ui.field(page, "Name").fill("Everything");
  const picker = ui.region(page, "Add tools");
  await ui.button(picker, "Shelves").click();
  await ui.button(picker, "Add all").click();
  await ui.button(picker, "Show more").click();
  await ui.checkbox(picker, toolName(60)).uncheck();
  await expect(page.getByText("and 19 more")).toBeVisible();
  await ui.button(page, "Save").click();

  await expect(page.getByRole("rowheader")).toHaveCount(50);
  await page.getByRole("searchbox", { name: "Filter: Tools" }).fill(" TOOL_6");
  const found = [6, 61, 62, 63, 64, 65, 66, 67, 68, 69];
  await expect(page.getByRole("rowheader")).toHaveText(found.map(toolName));
});

test("a toolset's row is drawn when it has an error", async ({ page, guard, toolyard }) => {
  const transport = remote("http://127.0.0.1:1/mcp");
  const create = (name: string) => toolyard.api.post("mcp-servers", { name, transport });
  const [kept, gone] = [await create("Kept"), await create("Gone")];
  const tools = Array.from({ length: 60 }, (_, n) => ({ serverId: kept.id, tool: toolName(n) }));
  const input = { name: "Long", tools: [...tools, { serverId: gone.id, tool: "last" }] };
  const { id } = await toolyard.api.post("toolsets", input);
  await page.goto(`toolsets/${id}/edit`);
  await expect(page.getByText("and 11 more")).toBeVisible();
  await page.route(`**/toolsets/${id}`, (route) =>
    route.continue({ postData: route.request().postData()?.replace(gone.id, "unknown") }),
  );
  guard.expectHttpFailure(422, `toolsets/${id}`);
  await ui.button(page, "Save").click();
  await expect(ui.field(page, "Name for Gone last")).toBeFocused();
});

test("the list is asked for once, before the wasm has arrived", async ({ page }) => {
  const calls: string[] = [];
  page.on("request", (request) => calls.push(...(request.url().match(/(?<=v1\/).*/) ?? [])));
  const listed = page.waitForResponse("**/mcp-servers");
  await page.route("**/*.wasm", (route) => listed.then(() => route.continue()));
  await page.goto("./", { waitUntil: "commit" });
  await expect(page.getByText("No servers yet")).toBeVisible();
  const first = ["capabilities", "session", "mcp-servers"];
  expect(calls.filter((call) => first.includes(call))).toEqual(first);
});
