// A server's form: what it accepts, what it sends, and that typed work is never lost.

import * as ui from "./support/console.ts";
import { envRef, MASK, remote, stdio } from "./support/records.ts";
import { checkAccessibility, expect, PASSWORD, test } from "./support/test.ts";

test.beforeEach(({ signIn }) => signIn("developer"));

test("errors stand at their fields, pasted blocks become rows, and any script names a server", {
  tag: "@core",
}, async ({ page, guard, toolyard: { api }, upstreams }) => {
  const url = await upstreams.sdk();
  await api.post("mcp-servers", { name: "Taken", transport: remote(url) });
  const [name, slug] = [ui.field(page, "Name"), ui.field(page, "Slug")];
  await page.goto("servers/new");
  await ui.button(page, "Save").click();
  await ui.expectFieldError(name, /This is required/);
  await ui.expectFieldError(ui.field(page, "URL"), /This is required/);
  await expect(name).toBeFocused();

  await name.fill("Café Menu");
  await expect(name).not.toHaveAttribute("aria-invalid");
  await expect(slug).toHaveAttribute("placeholder", "cafe-menu");
  await slug.fill("Not A Slug");
  await ui.field(page, "Call timeout (seconds)").fill("soon");
  await ui.field(page, "URL").fill("127.0.0.1/mcp");
  await ui.paste(ui.field(page, "Header 1 name"), "X-Team: yard\r\nX-Time: 12:30\r\nX-Team: two");
  await ui.button(page, "Save").click();
  await expect(slug).toBeFocused();
  await ui.expectFieldError(slug, /Use a-z, 0-9 and hyphens/);
  await ui.expectFieldError(ui.field(page, "Call timeout (seconds)"), /whole number from 1/);
  await ui.expectFieldError(ui.field(page, "URL"), /Enter a full http/);
  await ui.expectFieldError(ui.field(page, "Header 3 name"), /more than once/);
  await checkAccessibility(page);

  guard.expectHttpFailure(409, "mcp-servers");
  await ui.button(page, "Remove Header 3 value").click();
  await ui.field(page, "URL").fill(url);
  await ui.field(page, "Call timeout (seconds)").fill("90");
  await slug.fill("nihongo");
  await name.fill("TAKEN");
  await ui.button(page, "Save").click();
  await ui.expectFieldError(name, /already in use/);
  await expect(name).toBeFocused();

  // Enter picks a candidate in an input method. Were it to submit, the name would be half-typed.
  await name.fill("");
  const keyboard = await page.context().newCDPSession(page);
  await keyboard.send("Input.imeSetComposition", {
    text: "にほ",
    selectionStart: 2,
    selectionEnd: 2,
  });
  await page.keyboard.press("Enter");
  await keyboard.send("Input.insertText", { text: "日本語" });
  await page.keyboard.insertText(" サーバー");
  await ui.field(page, "Description").fill("<b>説明</b>");
  await ui.field(page, "Tags").fill("one、two, three");
  const id = await ui.save(page);
  await expect(ui.heading(page)).toHaveText("日本語 サーバー");
  await expect(page.getByText("<b>説明</b>")).toBeVisible();
  const saved = await api.get(`mcp-servers/${id}`);
  expect(saved).toMatchObject({ slug: "nihongo", timeoutSeconds: 90 });
  expect(saved.tags.sort()).toEqual(["one", "three", "two"]);
  await ui.pick(page, "headers");
  await expect(await ui.run(page)).toContainText('"x-time": "12:30"');
  await expect(ui.output(page)).toContainText('"x-team": "yard"');
});

test("switching transport clears the old fields, Undo brings them back, and nothing stale is sent", async ({
  page,
  toolyard: { api },
  upstreams,
}) => {
  const url = await upstreams.closedPort();
  const { id } = await api.post("mcp-servers", {
    name: "Shifting",
    enabled: false,
    transport: remote(url, { "X-Team": "yard" }),
  });
  await page.goto(`servers/${id}/edit`);
  await ui.radio(page, "stdio").check();
  await expect(page.getByText("The Streamable HTTP fields were cleared.")).toBeVisible();
  await expect(ui.field(page, "URL")).toHaveCount(0);
  await expect(ui.field(page, "Variable 1 name")).toHaveValue("");
  await ui.button(page, "Undo").click();
  await expect(ui.radio(page, "Streamable HTTP")).toBeChecked();
  await expect(ui.field(page, "URL")).toHaveValue(url);
  await expect(ui.field(page, "Header 1 name")).toHaveValue("X-Team");
  await ui.radio(page, "stdio").check();
  await ui.radio(page, "Streamable HTTP").check();
  await expect(ui.field(page, "URL")).toHaveValue("");

  await ui.radio(page, "stdio").check();
  await ui.field(page, "Command").fill("my-server");
  await ui.paste(ui.field(page, "Argument 1"), `--name "two words" '$HOME; *'`);
  await ui.button(page, "Add argument").click();
  await ui.paste(ui.field(page, "Argument 4"), JSON.stringify(["", envRef("MODE")]));
  await ui.paste(ui.field(page, "Variable 1 name"), '# Copied\nexport MODE="a b"\n\nLEVEL=x=1\n');
  await ui.radio(page, "Script").check();
  await expect(ui.field(page, "Variable 1 name")).toHaveValue("");
  await ui.button(page, "Undo").click();

  const sent = page.waitForRequest((request) => request.method() === "PUT");
  await ui.save(page);
  const args = ["--name", "two words", "$HOME; *", "", envRef("MODE")];
  const transport = stdio("my-server", args, { MODE: "a b", LEVEL: "x=1" });
  expect((await sent).postDataJSON().transport).toEqual(transport);
  expect(await api.get(`mcp-servers/${id}/transport`)).toEqual(transport);

  await ui.link(page, "Edit").click();
  await ui.button(page, "Remove Variable 1 value").click();
  await ui.button(page, "Save").click();
  await ui.expectFieldError(ui.field(page, "Argument 5"), /no variable named MODE/);

  const mixed = await api.send("POST", "mcp-servers", {
    name: "M",
    transport: { ...transport, url },
  });
  expect((await mixed.json()).errors).toMatchObject([{ field: "transport.url" }]);
});

test("leaving asks first, and a failed save or an ended session keeps every field", async ({
  page,
  context,
  guard,
  toolyard: { api },
  upstreams,
}) => {
  const name = ui.field(page, "Name");
  const question = ui.dialog(page, "Discard your changes?");
  await page.goto("servers");
  await ui.link(page, "New server").click();
  await ui.link(page, "Cancel").click();
  await ui.link(page, "New server").click();
  await name.fill("Dropped");
  await page.evaluate(() => history.back());
  await ui.button(question, "Keep editing").click();
  await expect(page).toHaveURL(/servers\/new$/);
  await expect(name).toHaveValue("Dropped");
  await page.evaluate(() => history.back());
  await ui.button(question, "Discard changes").click();
  await expect(ui.heading(page)).toHaveText("MCP Servers");

  await ui.link(page, "New server").click();
  await expect(name).toHaveValue("");
  await name.fill("Dropped too");
  await ui.link(page, "Secrets").click();
  await ui.button(question, "Discard changes").click();
  await expect(ui.heading(page)).toHaveText("Secrets");
  await page.goBack();

  const url = await upstreams.sdk();
  await name.fill("Kept");
  await ui.field(page, "URL").fill(url);
  await ui.link(page, "Settings").click();
  await expect(question).toBeVisible();
  await page.keyboard.press("Escape");
  const closing = page.waitForEvent("dialog");
  await page.close({ runBeforeUnload: true });
  await (await closing).dismiss();

  guard.allowOutage();
  await context.setOffline(true);
  await ui.button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("backend did not answer");
  await context.setOffline(false);

  guard.expectHttpFailure(401, "mcp-servers");
  await context.clearCookies();
  await ui.button(page, "Save").click();
  const ended = ui.dialog(page, "Your session has ended");
  await expect(ui.field(ended, "Password")).toBeFocused();
  await checkAccessibility(page);
  await page.keyboard.insertText(PASSWORD);
  await page.keyboard.press("Enter");
  await expect(ui.heading(page)).toHaveText("Kept");
  expect((await api.get("mcp-servers")).items).toMatchObject([{ transport: { target: url } }]);
});

test("a conflicting edit shows both versions; a server is duplicated and deleted", {
  tag: "@core",
}, async ({ backend, page, guard, toolyard: { api }, upstreams }) => {
  const transport = remote(await upstreams.sdk(), { "X-Team": "yard" });
  const server = await api.post("mcp-servers", { name: "Shared", transport });
  const path = `mcp-servers/${server.id}`;
  const conflict = ui.dialog(page, "Someone else saved this first");
  async function collide(mine, theirs) {
    await ui.link(page, "Edit").click();
    await ui.field(page, "Description").fill(mine);
    await api.put(path, { ...(await api.get(path)), description: theirs });
    await ui.button(page, "Save").click();
    await expect(conflict.getByRole("cell")).toHaveText([mine, theirs]);
    expect((await api.get(path)).description).toBe(theirs);
  }

  guard.expectHttpFailure(409, path);
  await page.goto(`servers/${server.id}`);
  await collide("My first words", "Their first words");
  await checkAccessibility(page);
  await ui.button(conflict, "Discard mine").click();
  await expect(ui.heading(page)).toHaveText("Shared");
  await expect(page.getByText("Their first words")).toBeVisible();
  await collide("My last words", "Their last words");
  await ui.button(conflict, "Save mine over it").click();
  await expect(ui.heading(page)).toHaveText("Shared");
  expect(await api.get(path)).toMatchObject({
    description: "My last words",
    transport: { headers: { "X-Team": backend === "example" ? "yard" : MASK } },
  });

  await ui.link(page, "Duplicate").click();
  await expect(ui.field(page, "Name")).toHaveValue("Shared copy");
  const copy = await ui.save(page);
  expect(copy).not.toBe(server.id);
  await ui.pick(page, "headers");
  await expect(await ui.run(page)).toContainText('"x-team": "yard"');

  await ui.button(page, "Delete").click();
  await page.keyboard.press("Escape");
  await expect(ui.button(page, "Delete")).toBeFocused();
  await page.keyboard.press("Enter");
  await ui.button(ui.dialog(page, "Delete Shared copy?"), "Delete").click();
  await expect(page.getByRole("rowheader").getByRole("link")).toHaveText(["Shared"]);

  guard.expectHttpFailure(404, copy);
  await page.goto(`servers/${copy}`);
  await expect(page.getByRole("alert")).toContainText("It may have been deleted.");
});
