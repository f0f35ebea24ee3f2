// Remote servers that require OAuth: connecting an account, keeping it, and whose it is.

import type { Page } from "@playwright/test";
import { Protected, ROBOT } from "./fixtures/protected.ts";
import { callTool } from "./support/clients.ts";
import {
  button,
  dialog,
  disclose,
  field,
  link,
  loadTools,
  radio,
  region,
  row,
  run,
  runTool,
  save,
  tab,
  testRun,
} from "./support/console.ts";
import { MASK, remote } from "./support/records.ts";
import { checkAccessibility, expect, test } from "./support/test.ts";

const account = (page: Page) => region(page, "Account at the server");

async function openedBy(page: Page, press: () => Promise<void>): Promise<Page> {
  const [opened] = await Promise.all([page.context().waitForEvent("page"), press()]);
  return opened;
}

async function allow(provider: Page, person: string): Promise<void> {
  await field(provider, "Login").fill(person);
  await provider.keyboard.press("Enter").catch((error) => {
    if (!provider.isClosed()) throw error;
  });
}

/** Presses a button of the account's panel, and signs in at the provider in the tab that opens. */
async function connect(page: Page, label: string, person: string): Promise<void> {
  const provider = await openedBy(page, () => button(account(page), label).click());
  await Promise.all([provider.waitForEvent("close"), allow(provider, person)]);
}

test("an account connected on an unsaved form outlives its token and the backend", async ({
  page,
  signIn,
  toolyard,
  upstreams,
  guard,
}) => {
  const server = await Protected.start(upstreams);
  guard.allowOrigin(server.issuer);
  guard.allowOutage();
  server.seconds = 5;
  await signIn("developer");
  await page.goto("servers/new");
  await field(page, "Name").fill("Notes");
  await field(page, "URL").fill(await upstreams.refusing(401, "Send your key."));
  await loadTools(page);
  await expect(testRun(page)).toContainText("The server wants a credential");
  await expect(account(page)).toBeHidden();

  await field(page, "URL").fill(server.url);
  await loadTools(page);
  await expect(testRun(page)).toContainText("The server asks you to sign in");
  await checkAccessibility(page);
  await connect(page, "Connect account", "ann");
  await expect(account(page)).toContainText("keeps this account when you save");
  await expect(field(page, "Name")).toHaveValue("Notes");
  await expect(await runTool(page, "whoami")).toContainText("You are ann.");
  await save(page);
  await expect(account(page)).toContainText("Everyone shares the account that developer connected");

  const { key } = await toolyard.api.post("api-keys", { name: "CI", endpoints: ["notes"] });
  const whoami = () => callTool(`${toolyard.url}mcp/notes`, key, "whoami");
  const lastHolder = () => server.holder([...server.tokens].at(-1) ?? "");
  await expect.poll(lastHolder, { timeout: 30_000 }).toBeUndefined();
  server.seconds = 3600;
  const stale = server.stale;
  expect(await Promise.all([whoami(), whoami(), whoami()])).toEqual(Array(3).fill("You are ann."));
  expect(server.stale, "requests with the expired token").toBe(stale);
  await toolyard.restart();
  await expect(await run(page)).toContainText("You are ann.");

  await server.withdraw("ann");
  await expect(whoami()).rejects.toThrow("Sign in again");
  await page.goto("servers");
  await expect(row(page, "Notes")).toContainText("Sign in again");
  await row(page, "Notes").getByRole("link").first().click();
  await connect(page, "Sign in again", "ann");
  await expect(account(page)).toContainText("Everyone shares");
  expect(await whoami()).toBe("You are ann.");

  await button(account(page), "Disconnect").click();
  await button(dialog(page, "Disconnect this account?"), "Disconnect").click();
  await expect(button(account(page), "Connect account")).toBeVisible();
  expect(await lastHolder()).toBeUndefined();
});

test("with their own accounts, two people each reach the server as themselves", async ({
  page,
  browser,
  signIn,
  toolyard,
  upstreams,
  guard,
}) => {
  const server = await Protected.start(upstreams);
  guard.allowOrigin(server.issuer);
  await signIn("developer");
  await page.goto("servers/new");
  await field(page, "Name").fill("Notes");
  await field(page, "URL").fill(server.url);
  await disclose(page, "OAuth");
  await radio(page, "Each person's own").check();
  await checkAccessibility(page);
  await save(page);
  await connect(page, "Connect account", "ann");
  await expect(await run(page)).toContainText("You are ann.");

  const context = await browser.newContext();
  await guard.watch(context);
  await toolyard.signIn(context, "viewer");
  const users: { id: string; username: string }[] = (await toolyard.api.get("users")).items;
  const whoami = async (username?: string) => {
    const userId = users.find((user) => user.username === username)?.id;
    const { key } = await toolyard.api.post("api-keys", {
      name: "Key",
      endpoints: ["notes"],
      userId,
    });
    return callTool(`${toolyard.url}mcp/notes`, key, "whoami");
  };
  await expect(whoami()).rejects.toThrow("it takes a person's key or token");
  const refusal = await whoami("viewer").catch(String);

  // Someone with no access to the console can still connect.
  const bob = users.find((user) => user.username === "viewer");
  await toolyard.api.patch(`users/${bob?.id}`, { role: "guest" });
  const bobs = await context.newPage();
  await bobs.goto(refusal.match(/http\S+\/account/)?.[0] ?? "the error holds no link");
  await expect(bobs.getByText("Calls that you make to Notes")).toBeVisible();
  await disclose(account(bobs), "Other ways to sign in");
  await button(bobs, "Use a device code").click();
  const code = await account(bobs).locator("code.shown-once").innerText();
  await checkAccessibility(bobs);
  const provider = await openedBy(bobs, () => account(bobs).getByRole("link").click());
  await provider.getByRole("textbox").fill(code);
  await button(provider, "Go on").click();
  await expect(provider.getByText("Is this your device?")).toBeVisible();
  await button(provider, "Go on").click();
  await allow(provider, "bob");
  await expect(account(bobs)).toContainText("Your own account is connected", { timeout: 60_000 });
  await provider.close();

  const answers = await Promise.all(["developer", "viewer", "developer", "viewer"].map(whoami));
  expect(answers).toEqual(["ann", "bob", "ann", "bob"].map((name) => `You are ${name}.`));
  await context.close();

  await link(page, "Edit").click();
  await radio(page, "stdio").check();
  await field(page, "Command").fill("notes");
  await button(page, "Save").click();
  const question = dialog(page, "Disconnect accounts?");
  await expect(question).toContainText("would be lost: 2.");
  await button(question, "Cancel").click();
  expect(await whoami("viewer")).toBe("You are bob.");
  await button(page, "Undo").click();
  await radio(page, "One shared account").check();
  await button(page, "Save").click();
  await button(question, "Save and disconnect").click();
  await connect(page, "Connect account", "ann");
  await expect(account(page)).toContainText("Everyone shares");

  await tab(page, "History").click();
  await button(page, /^Revision 1 /).click();
  await button(page, "Restore").click();
  await expect(dialog(page, "Restore revision 1?")).toContainText("would be lost: 1.");
  await button(page, "Restore and disconnect").click();
  await expect(account(page)).toContainText("yours is not connected");
});

test("a client that was entered signs in as itself, and its secret stays hidden", async ({
  page,
  signIn,
  toolyard,
  upstreams,
}) => {
  const server = await Protected.start(upstreams);
  const transport = { ...remote(server.url), oauth: ROBOT };
  const { id } = await toolyard.api.post("mcp-servers", { name: "Notes", transport });
  await signIn("developer");
  await page.goto(`servers/${id}/edit`);
  await expect(field(page, "Client secret")).toHaveValue(MASK);
  await loadTools(page);
  await disclose(account(page), "Other ways to sign in");
  await button(page, "Use client credentials").click();
  await expect(await runTool(page, "whoami")).toContainText("You are robot.");
  await save(page);
  await expect(await run(page)).toContainText("You are robot.");
});
