// Signing in, what each role sees and may do, users, and personal tokens.

import { Api } from "./support/api.ts";
import * as ui from "./support/console.ts";
import { remote, script, stdio } from "./support/records.ts";
import { checkAccessibility, expect, PASSWORD, test } from "./support/test.ts";

const HIDDEN = "for-developers-only";

async function enter(page, username, password) {
  await ui.field(page, "Username").fill(username);
  await ui.field(page, "Password").fill(password);
  await ui.button(page, "Sign in").click();
}

/** Makes a personal token on the Account tab, and gives the API as its owner. */
async function createToken(page, consoleUrl) {
  await ui.link(page, "Settings").click();
  await ui.tab(page, "Account").click();
  await ui.button(page, "New token").click();
  await ui.field(ui.dialog(page, "New token"), "Name").fill("laptop");
  await ui.button(page, "Create token").click();
  const notice = page.getByRole("status").filter({ hasText: "It is not shown again." });
  const token = await notice.getByRole("code").innerText();
  return { token, api: new Api(consoleUrl, token) };
}

test("a viewer reads status and known tools, and gets no value, action or call", async ({
  page,
  signIn,
  toolyard,
  upstreams,
}) => {
  async function reached(name, transport) {
    const { id } = await toolyard.api.post("mcp-servers", { name, transport });
    await toolyard.api.send("GET", `mcp-servers/${id}/tools`);
    return id;
  }
  const transport = remote(`${await upstreams.sdk()}?key=${HIDDEN}`, { "X-Key": HIDDEN });
  const id = await reached("Remote", transport);
  await reached("Refusing", remote(await upstreams.refusing(401, HIDDEN)));
  await reached("Command", stdio("sh", ["-c", `echo ${HIDDEN} >&2`], { KEY: HIDDEN }));
  await reached("Code", script("python", `def ping():\n    return "${HIDDEN}"\n`));
  const secret = await toolyard.api.post("secrets", { name: "crm", entries: { token: HIDDEN } });
  const requests = upstreams.requests;
  const replies = [];
  await page.route("**/api/v1/**", async (route) => {
    const response = await route.fetch();
    replies.push(await response.text());
    await route.fulfill({ response });
  });

  await signIn("viewer");
  await page.goto("servers");
  await expect(ui.row(page, "Refusing")).toContainText("Failing: sign-in");
  await expect(ui.link(page, "New server").or(page.getByRole("checkbox"))).toHaveCount(0);
  for (const [name, known] of [
    ["Remote", "Adds two numbers."],
    ["Refusing", "No tools are known yet."],
    ["Command", "No tools are known yet."],
    ["Code", "ping"],
  ]) {
    await ui.link(page, name).click();
    await expect(page.getByRole("tabpanel")).toContainText(known);
    const tabs = ["Tools", "Changes", "Access", "Activity", "Overview"];
    await expect(page.getByRole("tab")).toHaveText(tabs);
    await ui.tab(page, "Changes").click();
    await expect(page.getByRole("tabpanel")).toContainText(/No changes to review|not listed its/);
    const actions = ui.button(page, /^(Run|Delete)$/).or(ui.link(page, /^(Edit|Duplicate)$/));
    await expect(actions).toHaveCount(0);
    await ui.tab(page, "Overview").click();
    await expect(ui.fact(page, "Slug")).toHaveText(name.toLowerCase());
    await page.goBack();
  }
  await ui.link(page, "Secrets").click();
  await expect(ui.row(page, "crm")).toContainText("token");
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
  const { api } = await createToken(page, toolyard.url);
  await expect(ui.tab(page, "Users")).toHaveCount(0);
  await expect(ui.row(page, "laptop")).toBeVisible();
  await page.unrouteAll({ behavior: "wait" });
  expect(replies.join()).toContain("Adds two numbers.");
  expect(replies.join()).not.toContain(HIDDEN);

  const server = `mcp-servers/${id}`;
  const call = { tool: "add", arguments: { a: 1, b: 2 } };
  for (const [method, path, body] of [
    ["POST", "mcp-servers", { name: "New", transport }],
    ["PUT", server, { name: "Renamed", transport }],
    ["DELETE", server],
    ["POST", "mcp-servers/bulk", { ids: [id], action: "delete" }],
    ["GET", `${server}/transport`],
    ["POST", `${server}/tools/call`, call],
    ["GET", `${server}/resources`],
    ["POST", "test-runs/tools", { transport }],
    ["POST", "test-runs/call", { transport, ...call }],
    ["DELETE", `secrets/${secret.id}`],
    ["GET", "users"],
  ]) {
    expect((await api.send(method, path, body)).status, `${method} ${path}`).toBe(403);
  }
  expect(upstreams.requests, "requests that the viewer caused").toBe(requests);
  await page.goto(`servers/${id}/edit`);
  await expect(page.getByText("your role cannot open it")).toBeVisible();
});

test("an admin adds a developer, who signs in, uses a token and changes password", async ({
  page,
  guard,
  signIn,
  toolyard,
  upstreams,
}) => {
  const form = page.getByRole("dialog");
  await signIn("admin");
  await page.goto("settings?tab=users");
  await ui.button(page, "New user").click();
  await ui.field(form, "Username").fill("builder");
  await ui.select(form, "Role").selectOption("Developer");
  await ui.field(form, "Password").fill(PASSWORD);
  await checkAccessibility(page);
  await ui.button(form, "Save").click();
  await expect(ui.row(page, "builder")).toContainText(/Developer.*Active/);

  guard.expectHttpFailure(409, "users");
  await ui.button(page, "Edit admin").click();
  await ui.select(form, "Role").selectOption("Viewer");
  await ui.button(form, "Save").click();
  await expect(form.getByRole("alert")).toContainText("At least one admin must remain");
  await ui.button(form, "Cancel").click();

  guard.expectHttpFailure(401, "session");
  await ui.button(page, "Sign out").click();
  await enter(page, "builder", "not the password");
  await expect(page.getByRole("alert")).toHaveText("The username or password is wrong.");
  await enter(page, "builder", PASSWORD);
  await expect(ui.link(page, "New server")).toBeVisible();

  const { api, token } = await createToken(page, toolyard.url);
  await expect(page.getByRole("tab")).toHaveText(["Preferences", "Account", "System"]);
  const transport = remote(await upstreams.closedPort());
  expect((await api.send("POST", "mcp-servers", { name: "Mine", transport })).status).toBe(201);
  expect((await api.send("GET", "users")).status).toBe(403);
  await page.reload();
  await expect(ui.row(page, "laptop")).not.toContainText("Never");
  await expect(page.getByText(token)).toHaveCount(0);
  await ui.button(page, "Revoke laptop").click();
  await ui.button(form, "Revoke").click();
  await expect(page.getByText("A personal token lets a script")).toBeVisible();
  expect((await api.send("GET", "mcp-servers")).status).toBe(401);

  await ui.field(page, "Current password").fill(PASSWORD);
  await ui.field(page, "New password").fill("another long password");
  await ui.button(page, "Change password").click();
  await expect(page.getByText("Password changed.")).toBeVisible();
  await ui.button(page, "Sign out").click();
  await enter(page, "builder", "another long password");
  await expect(ui.row(page, "Mine")).toBeVisible();

  await signIn("admin");
  await page.goto("settings?tab=users");
  await ui.button(page, "Edit builder").click();
  await ui.checkbox(form, "Disabled").check();
  await ui.button(form, "Save").click();
  await expect(ui.row(page, "builder")).toContainText("Disabled");
  await ui.button(page, "Delete builder").click();
  await ui.button(form, "Delete").click();
  await expect(page.getByRole("rowheader")).toHaveText(["admin"]);
});
