// Importing clients' configs, and exporting servers.

import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { echoDigits } from "./fixtures/echo.ts";
import { button, field, group } from "./support/console.ts";
import { secretRef, stdio } from "./support/records.ts";
import { checkAccessibility, expect, test } from "./support/test.ts";

const TOKEN = "sk-live-4f9a1c7e2b8d6035";

const dialog = (page: Page) => page.getByRole("dialog", { name: "Import config" });
const card = (page: Page, name: string) => group(dialog(page), name);
const source = (page: Page) => field(page, "Config, URL or command");

async function preview(page: Page, mcpServers: object) {
  await page.goto("servers?open=import");
  await source(page).fill(JSON.stringify({ mcpServers }));
  await button(page, "Preview").click();
}

async function finish(page: Page, count: number) {
  await button(page, "Import").click();
  await expect(page.getByText(`Imported ${count}.`)).toBeVisible();
  await expect(dialog(page)).toBeHidden();
}

test.beforeEach(({ signIn }) => signIn("developer"));

test("a token in a pasted config ends up as a secret that reaches the server", async ({
  page,
  toolyard,
  upstreams,
}) => {
  const credentials: unknown[] = [];
  const url = await upstreams.serve((request, response) => {
    credentials.push(request.headers.authorization);
    echoDigits(request, response);
  });
  await page.goto("./");
  await button(page, "Import config").click();
  await expect(source(page)).toBeFocused();
  await source(page).fill(`"mcpServers": { // from a README
    "sky": { "url": "${url}", "headers": { "Authorization": "Bearer ${TOKEN}" }, },
    "idle": { "command": "no-such-tool", "disabled": true, "cwd": "/srv" },
    "socket": { "type": "ws", "url": "ws://127.0.0.1:9" } }`);
  await button(page, "Preview").click();

  await expect(card(page, "sky")).toContainText(`Bearer \${secret:sky/Authorization}`);
  await expect(card(page, "idle")).toContainText(/switched off.*cwd.*not on the backend's PATH/);
  await expect(dialog(page)).toContainText("socket The transport ws is not supported.");
  const move = page.getByRole("checkbox", { name: "Move tokens into secrets" });
  await move.uncheck();
  await expect(card(page, "sky")).toContainText(TOKEN);
  await move.check();
  await checkAccessibility(page);
  await finish(page, 2);
  await expect(page.getByRole("link", { name: "sky" })).toBeVisible();
  expect(upstreams.requests).toBe(0);

  const [idle, sky] = (await toolyard.api.get("mcp-servers")).items;
  expect(idle.enabled).toBe(false);
  const saved = await toolyard.api.get(`mcp-servers/${sky.id}/transport`);
  expect(saved.headers).toEqual({ Authorization: `Bearer \${secret:sky/Authorization}` });
  await toolyard.api.get(`mcp-servers/${sky.id}/tools`);
  expect(credentials).toContain(`Bearer ${TOKEN}`);
  expect((await toolyard.api.get("secrets")).items).toMatchObject([{ usedBy: [{ name: "sky" }] }]);
});

test("clashes are skipped, renamed or replaced, and a refusal saves nothing", async ({
  page,
  toolyard,
  guard,
}) => {
  for (const name of ["a", "b", "b-2", "c"]) {
    await toolyard.api.post("mcp-servers", { name, transport: stdio("old") });
  }
  const commands = async () => {
    const { items } = await toolyard.api.get("mcp-servers");
    const read = (server: { id: string }) => toolyard.api.get(`mcp-servers/${server.id}`);
    return (await Promise.all(items.map(read))).map((s) => `${s.name} ${s.transport.command}`);
  };
  await preview(page, { A: { command: "sh" }, b: { command: "sh" }, c: { command: "sh" } });
  await expect(dialog(page)).toContainText("3 to skip");
  await card(page, "b").getByRole("radio", { name: "Rename" }).check();
  await card(page, "c").getByRole("radio", { name: "Replace" }).check();

  guard.expectHttpFailure(409, "imports");
  await button(page, "Import").click();
  const name = card(page, "b").getByRole("textbox", { name: "Name" });
  await expect(name).toBeFocused();
  await expect(name).toHaveAccessibleDescription(/already in use/);
  expect(await commands()).toEqual(["a old", "b old", "b-2 old", "c old"]);
  await name.fill("d");
  await finish(page, 2);
  expect(await commands()).toEqual(["a old", "b old", "b-2 old", "c sh", "d sh"]);
});

test("references become questions, a saved secret needs consent, and answers are not lost", async ({
  page,
  toolyard,
}) => {
  await toolyard.api.post("secrets", { name: "ours", entries: { key: "our-own-value" } });
  const url = "http://127.0.0.1:9/mcp";
  await preview(page, {
    local: { command: "sh", env: { PLACE: `\${HOME}`, API_KEY: `\${env:API_KEY}` } },
    far: { url, headers: { "X-Key": secretRef("ours/key") } },
  });
  await expect(group(card(page, "local"), "Command to run")).toContainText("API_KEY={API_KEY}");
  await button(page, "Import").click();
  const home = field(page, "HOME");
  await expect(home).toBeFocused();
  await home.fill("/srv");
  await page.keyboard.press("Escape");
  await button(page, "Keep editing").click();
  await expect(home).toHaveValue("/srv");
  await field(page, "API_KEY").fill(TOKEN);

  await button(page, "Import").click();
  const consent = page.getByRole("checkbox", { name: `Send the secret ours/key to ${url}` });
  await expect(consent).toBeFocused();
  await checkAccessibility(page);
  await consent.check();
  await finish(page, 2);
  const [, local] = (await toolyard.api.get("mcp-servers")).items;
  expect((await toolyard.api.get(`mcp-servers/${local.id}/transport`)).env).toEqual({
    PLACE: "/srv",
    API_KEY: secretRef("local/API_KEY"),
  });
});

test("a broken file, an empty one and a dropped one each get their answer", async ({
  page,
  guard,
}) => {
  guard.expectHttpFailure(422, "imports/preview");
  await page.goto("servers?open=import");
  await source(page).fill('{"mcpServers": {\n"a": ]');
  await button(page, "Preview").click();
  await expect(source(page)).toHaveAccessibleDescription(/^The file cannot be read\. Line 2: /);
  const huge = { name: "huge.json", mimeType: "", buffer: Buffer.alloc(8 * 2 ** 20 + 1) };
  await page.getByLabel("Or choose a file").setInputFiles(huge);
  await expect(source(page)).toHaveAccessibleDescription(/at most 8 MiB/);

  await source(page).fill('{"theme": "dark"}');
  await button(page, "Preview").click();
  await expect(dialog(page)).toContainText("No MCP servers were found");
  await button(page, "Back").click();
  await expect(source(page)).toHaveValue('{"theme": "dark"}');

  const dataTransfer = await page.evaluateHandle(() => {
    const data = new DataTransfer();
    data.items.add(new File(["\ufeff[mcp_servers.codex]\r\ncommand = 'sh'\r\n"], "config.toml"));
    return data;
  });
  await source(page).dispatchEvent("drop", { dataTransfer });
  await expect(card(page, "codex")).toBeVisible();
});

test("of 1,000 servers a page is drawn, and an open question is turned to", async ({
  page,
  toolyard,
}) => {
  const entry = (n: number) => {
    const token = n === 700 || n === 900 ? `\${MY_TOKEN}` : `${TOKEN}${n}`;
    return [`s${n}`, { command: "sh", env: { API_TOKEN: token } }];
  };
  await preview(page, Object.fromEntries(Array.from({ length: 1000 }, (_, n) => entry(n))));
  const cards = page.getByRole("list", { name: "Servers to import" }).getByRole("heading");
  await expect(cards).toHaveCount(20);
  await card(page, "s0").getByRole("textbox", { name: "Name" }).fill("first");
  await button(page, "Next").click();
  await expect(cards.first()).toHaveText("s20");
  await button(page, "Import").click();
  await expect(card(page, "s700").getByRole("textbox", { name: "MY_TOKEN" })).toBeFocused();
  await button(page, "Skip those with open questions").click();
  await finish(page, 998);
  expect((await toolyard.api.get("mcp-servers?q=first")).total).toBe(1);
  expect((await toolyard.api.get("secrets")).items).toHaveLength(998);
});

test("an export holds no credential and imports again, scripts included", async ({
  page,
  toolyard,
}) => {
  const script = "export function one() {\n  return 1;\n}\n";
  const transports = {
    calc: { type: "script", language: "javascript", source: script },
    sky: { type: "streamable_http", url: "http://127.0.0.1:9/", headers: { "X-Api-Key": TOKEN } },
  };
  const ids = [];
  for (const [name, transport] of Object.entries(transports)) {
    ids.push((await toolyard.api.post("mcp-servers", { name, transport, tags: ["ops"] })).id);
  }
  const download = async (label: string) => {
    const [file] = await Promise.all([page.waitForEvent("download"), button(page, label).click()]);
    return file.path();
  };
  await page.goto("./");
  await page.getByRole("row", { name: "sky" }).getByRole("checkbox").check();
  const selected = JSON.parse(readFileSync(await download("Export"), "utf8"));
  expect(Object.keys(selected.mcpServers)).toEqual(["sky"]);
  const all = await download("Export all");
  expect(readFileSync(all, "utf8")).not.toContain(TOKEN);

  await toolyard.api.post("mcp-servers/bulk", { ids, action: "delete" });
  await page.goto("servers?open=import");
  await page.getByLabel("Or choose a file").setInputFiles(all);
  await field(page, "X-Api-Key").fill(TOKEN);
  await finish(page, 2);
  const [calc] = (await toolyard.api.get("mcp-servers")).items;
  expect(await toolyard.api.get(`mcp-servers/${calc.id}`)).toMatchObject({
    tags: ["ops"],
    transport: transports.calc,
  });
});

test("neither a viewer nor a backend without the features gets their buttons", async ({
  page,
  signIn,
}) => {
  const offers = page.getByRole("button", { name: /Browse registry|Import config|Export/ });
  await page.route("**/capabilities", (route) => route.fulfill({ json: { features: [] } }));
  await page.goto("servers?open=import");
  await expect(page.getByRole("link", { name: "New server" })).toBeVisible();
  await expect(offers.or(dialog(page))).toHaveCount(0);
  await page.unrouteAll();
  await signIn("viewer");
  await page.goto("servers?open=import");
  await expect(page.getByText("No servers yet")).toBeVisible();
  await expect(offers.or(dialog(page))).toHaveCount(0);
});
