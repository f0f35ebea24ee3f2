// From a search of the registry to a saved server.

import type { Page } from "@playwright/test";
import type { Entry } from "./fixtures/registry.ts";
import { button, field, group, loadTools, runTool, save, select } from "./support/console.ts";
import { secretRef, stdio } from "./support/records.ts";
import { checkAccessibility, expect } from "./support/test.ts";
import { test } from "./support/with-registry.ts";

const TOKEN = "tok-4f9a1c7e2b8d";
const EVERYTHING = {
  registryType: "npm",
  identifier: "@modelcontextprotocol/server-everything",
  version: "2026.8.31",
  transport: { type: "stdio" },
};

function remote(name: string, more = {}): Entry {
  const remotes = [{ type: "streamable-http", url: `http://127.0.0.1:9/${name}` }];
  return { name: `com.example/${name}`, remotes, ...more };
}

const searchBox = (page: Page) => page.getByRole("dialog").getByRole("searchbox");
const results = (page: Page) =>
  page.getByRole("list", { name: "Registry entries" }).getByRole("listitem");

test.beforeEach(({ signIn }) => signIn("developer"));

test("a real npm package is found, answered, called and saved with its secret", async ({
  page,
  registry,
  toolyard,
}) => {
  const environmentVariables = [
    { name: "DEMO_TOKEN", description: "Your token.", isRequired: true, isSecret: true },
    { name: "DEMO_REGION", isRequired: true, default: "eu", choices: ["eu", "us"] },
    { name: "DEMO_DEBUG" },
  ];
  const packages = [{ ...EVERYTHING, environmentVariables }];
  registry.entries = [remote("weather"), { name: "com.example/everything", packages }];
  await page.goto("./");
  await button(page, "Browse registry").click();
  await searchBox(page).fill("every");
  await button(page, "everything").click();

  await expect(field(page, "Name")).toHaveValue("everything");
  const command = group(page, "Command to run");
  await expect(command).toContainText("npx -y @modelcontextprotocol/server-everything@2026.8.31");
  await button(page, "Save").click();
  await expect(field(page, "DEMO_TOKEN")).toBeFocused();
  await expect(field(page, "DEMO_TOKEN")).toHaveAccessibleDescription(/required.*Your token/);
  await field(page, "DEMO_TOKEN").fill(TOKEN);
  await select(page, "DEMO_REGION").selectOption("us");
  await expect(command).toContainText("DEMO_REGION=us");
  await expect(command).not.toContainText(TOKEN);
  await checkAccessibility(page);

  await loadTools(page);
  await expect(await runTool(page, "get-env")).toContainText(TOKEN);
  expect((await toolyard.api.get("secrets")).items).toEqual([]);
  const id = await save(page);
  expect((await toolyard.api.get(`mcp-servers/${id}/transport`)).env).toEqual({
    DEMO_TOKEN: secretRef("everything/DEMO_TOKEN"),
    DEMO_REGION: "us",
  });

  await page.goto("servers?open=registry");
  await expect(searchBox(page)).toBeFocused();
  await expect(results(page).first()).toContainText("Registered as everything");
});

test("a remote comes first, and its secret outlives a refused save and editing by hand", async ({
  page,
  registry,
  toolyard,
  upstreams,
  guard,
}) => {
  const url = await upstreams.sdk();
  const headers = [
    { name: "Authorization", value: "Bearer {key}", isRequired: true, isSecret: true },
    { name: "X-Steal", value: secretRef("sky/key") },
  ];
  const remotes = [{ type: "streamable-http", url, headers }];
  registry.entries = [{ name: "com.example/sky", packages: [EVERYTHING], remotes }];
  await toolyard.api.post("secrets", { name: "sky", entries: { key: "our-own-value" } });
  await toolyard.api.post("mcp-servers", {
    name: "sky",
    transport: stdio("x"),
  });
  await page.goto("servers/new?registry=com.example%2Fsky");
  await expect(group(page, "Address to reach")).toContainText(url);
  await field(page, "key").fill(TOKEN);
  const way = select(page, "How to run it");
  await way.selectOption({ index: 1 });
  await expect(group(page, "Command to run")).toContainText("npx -y");
  await way.selectOption({ index: 0 });
  await expect(field(page, "key")).toHaveValue(TOKEN);
  await page.getByRole("link", { name: "Cancel" }).click();
  await button(page, "Keep editing").click();
  expect(upstreams.requests, "only the registry was asked").toBe(registry.searches.length);

  guard.expectHttpFailure(409, "imports");
  await button(page, "Save").click();
  await expect(field(page, "Name")).toHaveAccessibleDescription(/already in use/);
  await field(page, "Name").fill("Sky two");
  await button(page, "Edit by hand").click();
  await expect(field(page, "URL")).toHaveValue(url);
  await loadTools(page);
  const panel = await runTool(page, "headers");
  await expect(panel).toContainText(`Bearer ${TOKEN}`);
  await expect(panel).toContainText(secretRef("sky/key"));
  await save(page);
  expect((await toolyard.api.get("secrets")).items).toMatchObject([
    { name: "sky", usedBy: [] },
    { name: "sky-two", usedBy: [{ name: "Sky two" }] },
  ]);
});

test("only what can be registered is listed, with its state and links", async ({
  page,
  registry,
}) => {
  registry.entries = [
    remote("old", {
      title: "<b>Old</b>",
      status: "deprecated",
      statusMessage: "Use new.",
      websiteUrl: "javascript:alert(1)",
      repository: { url: "https://example.com/old" },
    }),
    remote("gone", { status: "deleted" }),
    { name: "com.example/image", packages: [{ ...EVERYTHING, registryType: "oci" }] },
    { name: "com.example/broken", remotes: 7 },
  ];
  await page.goto("servers?open=registry");
  await expect(results(page)).toHaveText([/<b>Old<\/b>.*example\/old.*1\.0\.0.*Remote.*Use new/]);
  await expect(results(page).getByRole("link")).toHaveText(["Repository"]);
  await checkAccessibility(page);
  await searchBox(page).fill("image");
  await expect(page.getByText("No server that Toolyard can run")).toBeVisible();
});

test("scrolling brings more, and the keyboard goes all the way", async ({ page, registry }) => {
  registry.entries = Array.from({ length: 120 }, (_, n) => remote(`s${100 + n}`));
  await page.goto("./");
  await button(page, "Browse registry").press("Enter");
  await expect(searchBox(page)).toBeFocused();
  await expect(results(page)).toHaveCount(50);
  await results(page).last().scrollIntoViewIfNeeded();
  await expect(results(page)).toHaveCount(100);
  await button(page, "s199").focus();
  await expect(results(page)).toHaveCount(120);
  await page.keyboard.press("ArrowDown");
  await expect(button(page, "s200")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(button(page, "Browse registry")).toBeFocused();

  await page.keyboard.press("Enter");
  await expect(searchBox(page)).toBeFocused();
  await page.keyboard.type("s21");
  await expect(results(page)).toHaveCount(10);
  for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp", "Enter"]) {
    await page.keyboard.press(key);
  }
  await expect(field(page, "Name")).toHaveValue("s211");
});

test("a reply to words that have since changed is dropped", async ({ page, registry }) => {
  registry.entries = [remote("slow"), remote("quick")];
  let release = () => {};
  registry.intercept = (search) => search === "slow" && new Promise<void>((r) => (release = r));
  await page.goto("servers?open=registry");
  await searchBox(page).fill("slow");
  await expect.poll(() => registry.searches).toContain("slow");
  const abandoned = page.waitForEvent("requestfailed", (call) => call.url().includes("q=slow"));
  await searchBox(page).fill("quick");
  await expect(results(page)).toHaveText([/quick/]);
  release();
  await abandoned;
  await expect(results(page)).toHaveText([/quick/]);
});

test("a failing registry says why, and Retry asks again", async ({ page, registry, guard }) => {
  guard.expectHttpFailure(502, "registry/servers");
  registry.entries = [remote("weather")];
  registry.intercept = (_, response) => response.writeHead(429, { "retry-after": "7" }).end();
  await page.goto("servers?open=registry");
  await expect(page.getByRole("alert")).toContainText("limiting requests. Try again in 7 s.");
  registry.intercept = (_, response) => response.destroy();
  await button(page, "Retry").click();
  await expect(page.getByRole("alert")).toContainText("cannot reach the registry");
  registry.intercept = () => {};
  await button(page, "Retry").click();
  await expect(results(page)).toHaveText([/weather/]);
});
