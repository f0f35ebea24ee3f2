// Secrets on their page and in a server's form, masking, and what a child process may reach.

import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import * as ui from "./support/console.ts";
import { envRef, MASK, remote, secretRef } from "./support/records.ts";
import { checkAccessibility, expect, test } from "./support/test.ts";

const TOKEN = "k7Qw93LmZx41PbVn08RtYe52";

/** A script that tells what its variable `VALUE` became, in a way that is not masked. */
async function expanded(api, placeholder) {
  const source = "export const codes = () => [...Buffer.from(process.env.VALUE)];";
  const transport = { type: "script", language: "javascript", source, env: { VALUE: placeholder } };
  const { result } = await api.post("test-runs/call", { transport, tool: "codes" });
  return Buffer.from(JSON.parse(result.content[0].text)).toString();
}

test.beforeEach(({ signIn }) => signIn("developer"));

test("a secret is write-only, changes entry by entry, and stays while it is used", async ({
  page,
  guard,
  toolyard: { api },
  upstreams,
}) => {
  const form = page.getByRole("dialog");
  const keyFile = '{\n  "private_key": "line\\nbreak"\n}\n';
  await page.goto("secrets");
  await expect(page.getByRole("heading", { name: "No secrets yet" })).toBeVisible();
  await ui.button(page, "New secret").click();
  await ui.field(form, "Name").fill("crm");
  await ui.paste(ui.field(form, "Entry 1 key"), "token=first-value");
  await ui.button(form, "Add entry").click();
  await ui.field(form, "Entry 2 key").fill("key.json");
  await ui.paste(ui.field(form, "Entry 2 value"), keyFile);
  await checkAccessibility(page);
  await ui.button(form, "Save").click();
  await expect(ui.row(page, "crm")).toContainText("Not used");

  await ui.button(page, "Edit crm").click();
  const keys = await ui
    .field(form, /^Entry \d key$/)
    .evaluateAll((all) => all.map((key) => key.value));
  const token = ui.field(form, `Entry ${keys.indexOf("token") + 1} value`);
  await expect(token).toHaveValue("");
  await expect(token).toHaveAttribute("placeholder", /stored/);
  await token.fill(TOKEN);
  await ui.button(form, "Save").click();
  await expect(form).toHaveCount(0);
  expect(await expanded(api, secretRef("crm/token"))).toBe(TOKEN);
  expect(await expanded(api, secretRef("crm/key.json"))).toBe(keyFile);

  const transport = remote(await upstreams.closedPort(), { Key: secretRef("crm/token") });
  const server = await api.post("mcp-servers", { name: "Customers", transport });
  await page.reload();
  await expect(ui.link(ui.row(page, "crm"), "Customers")).toBeVisible();
  guard.expectHttpFailure(409, "secrets");
  await ui.button(page, "Edit crm").click();
  await ui.field(form, "Name").fill("renamed");
  await ui.button(form, "Save").click();
  await expect(form.getByRole("alert")).toHaveText("This is still in use by: Customers");
  await ui.button(form, "Cancel").click();
  await ui.button(page, "Delete crm").click();
  await ui.button(form, "Delete").click();
  await expect(form.getByRole("alert")).toHaveText("This is still in use by: Customers");
  await api.delete(`mcp-servers/${server.id}`);
  await ui.button(form, "Delete").click();
  await expect(page.getByRole("heading", { name: "No secrets yet" })).toBeVisible();
});

test("a form completes, marks, moves and masks credentials", async ({
  page,
  toolyard: { api },
  upstreams,
}) => {
  await api.post("secrets", { name: "crm", entries: { token: "the-crm-token" } });
  const value = (number) => ui.field(page, `Header ${number} value`);
  await page.goto("servers/new");
  await ui.field(page, "Name").fill("Customers");
  await ui.field(page, "URL").fill(await upstreams.sdk());
  await ui.paste(
    ui.field(page, "Header 1 name"),
    `X-Crm: ${secretRef("crm/gone")}\nAuthorization: Bearer ${TOKEN}\nX-Team: yard`,
  );
  await expect(page.getByText("There is no secret entry crm/gone.")).toBeVisible();
  await ui.loadTools(page);
  await expect(page.getByRole("alert")).toContainText("The secret entry crm/gone does not exist");
  await expect(ui.fact(page, "Stage")).toHaveText("secret");

  const offers = page.getByRole("listbox", { name: "Placeholders" }).getByRole("option");
  await value(1).fill("${");
  await expect(offers).toHaveText([secretRef("crm/token"), /gcp-token:crm\/token/]);
  await checkAccessibility(page);
  await page.keyboard.press("Enter");
  await expect(value(1)).toHaveValue(secretRef("crm/token"));
  await expect(page.getByText("There is no secret entry")).toHaveCount(0);
  await ui.button(page, "Move to a secret").click();
  await expect(value(2)).toHaveValue(/^Bearer \$\{secret:customers\/\w+\}$/);
  const moved = await value(2).inputValue();
  expect(await expanded(api, moved)).toBe(`Bearer ${TOKEN}`);

  await ui.loadTools(page);
  const output = await ui.runTool(page, "headers");
  await ui.disclose(output, "Raw JSON");
  await ui.disclose(output, "Protocol messages");
  await expect(ui.group(output, "Text")).toContainText(`"x-crm": "${MASK}"`);
  await expect(ui.group(output, "Received").last()).toContainText(MASK);
  await expect(output).not.toContainText(new RegExp(`${TOKEN}|the-crm-token`));

  const id = await ui.save(page);
  await ui.tab(page, "Overview").click();
  await expect(ui.fact(page, "HTTP Headers")).toContainText(`X-Team: ${MASK}`);
  await ui.link(page, "Edit").click();
  await expect(value(3)).toHaveValue("");
  await ui.loadTools(page);
  await expect(await ui.runTool(page, "headers")).toContainText('"x-team": "yard"');
  await ui.button(page, "Reveal values").click();
  await expect(value(3)).toHaveValue("yard");
  const stale = page.getByText("this list may be out of date");
  await expect(stale).toBeHidden();
  await value(3).fill("another yard");
  await expect(stale).toBeVisible();
  await expect(value(2)).toHaveValue(moved);

  await ui.radio(page, "stdio").check();
  await ui.paste(ui.field(page, "Command"), `no-such-command --api-key=${TOKEN}`);
  await ui.button(page, "Move to a secret").click();
  await expect(ui.field(page, "Argument 1")).toHaveValue(`--api-key=${envRef("API_KEY")}`);
  await ui.button(page, "Add argument").click();
  await ui.field(page, "Argument 2").fill("${");
  await expect(offers).toHaveText([envRef("API_KEY")]);
  await offers.click();
  await ui.save(page);
  const transport = await api.get(`mcp-servers/${id}/transport`);
  expect(transport.args).toEqual([`--api-key=${envRef("API_KEY")}`, envRef("API_KEY")]);
  expect(await expanded(api, transport.env.API_KEY)).toBe(TOKEN);
  expect(JSON.stringify(transport)).not.toContain(TOKEN);
});

test("a folder among the arguments is allowed with one click, and isolation is shown", async ({
  page,
  guard,
  toolyard,
}) => {
  const { isolation } = await toolyard.api.get("capabilities");
  await page.goto("settings?tab=system");
  for (const [label, holds] of [
    ["Files closed unless listed", isolation.files],
    ["Unix sockets closed unless listed", isolation.sockets],
    ["Ends with the backend", isolation.dieWithBackend],
  ]) {
    await expect(ui.fact(page, label)).toHaveText(holds ? "In force" : /^Not in force/);
  }
  test.skip(!isolation.files, "this system cannot confine a process to folders");

  const folder = path.join(toolyard.dataDir, "../notes");
  mkdirSync(folder);
  writeFileSync(path.join(folder, "note.txt"), "Water the plants.");
  await page.goto("servers/new");
  await ui.field(page, "Name").fill("Files");
  await ui.radio(page, "stdio").check();
  await expect(page.getByText("Confined to system folders")).toBeVisible();
  const line = `npx -y @modelcontextprotocol/server-filesystem@2026.8.31 ${folder}`;
  await ui.paste(ui.field(page, "Command"), line);
  await ui.button(page, "Allow reading and writing").click();
  await expect(ui.field(page, "Folder 1")).toHaveValue(folder);
  await expect(ui.checkbox(page, "Writable")).toBeChecked();
  await expect(ui.button(page, "Allow reading and writing")).toHaveCount(0);
  await ui.loadTools(page);
  const note = { path: path.join(folder, "note.txt") };
  await expect(await ui.runTool(page, "read_text_file", note)).toContainText("Water the plants.");

  guard.expectHttpFailure(422, "mcp-servers");
  await ui.field(page, "Folder 1").fill(path.dirname(folder));
  await ui.button(page, "Save").click();
  await ui.expectFieldError(ui.field(page, "Folder 1"), /overlaps Toolyard's own data/);
  await ui.field(page, "Folder 1").fill(folder);
  await ui.save(page);
  await ui.tab(page, "Overview").click();
  await expect(ui.fact(page, "Folders")).toHaveText(`${folder} (Writable)`);
  await expect(ui.fact(page, "Isolation")).toContainText("Confined");
});
