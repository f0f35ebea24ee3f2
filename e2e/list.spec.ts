// The MCP Servers list: search, filters, sort, bulk changes, and jumping by keyboard.

import * as ui from "./support/console.ts";
import { remote, stdio } from "./support/records.ts";
import { checkAccessibility, expect, test } from "./support/test.ts";

const names = (page) => page.getByRole("rowheader").getByRole("link");
const search = (page) => page.getByRole("searchbox");
const numbered = (number) => `Server ${String(number).padStart(2, "0")}`;

/** More than a page: sixty unchecked servers, and after them a healthy one. */
test.beforeEach(async ({ toolyard: { api }, upstreams, signIn }) => {
  const url = await upstreams.sdk();
  const add = (name, transport, more) => api.post("mcp-servers", { name, transport, ...more });
  for (let number = 1; number <= 60; number++) {
    await add(numbered(number), remote(url), { tags: [number % 2 ? "odd" : "even"] });
  }
  const healthy = await add("Travel", remote(`${url}?key=hush-hush`), {
    description: "Plans journeys",
    tags: ["旅行"],
  });
  await api.get(`mcp-servers/${healthy.id}/tools`);
  await signIn("developer");
});

async function addFailing(api) {
  const transport = stdio("no-such-command");
  const { id } = await api.post("mcp-servers", { name: "Zombie", transport });
  await api.send("GET", `mcp-servers/${id}/tools`);
}

test("the list scrolls on, and a search covers every record and lives in the address", {
  tag: "@core",
}, async ({ page, upstreams }) => {
  const requests = upstreams.requests;
  await page.goto("servers");
  await expect(page.getByText("61 in all")).toBeVisible();
  await expect(page.getByRole("columnheader")).toHaveText([
    "Name",
    "Status",
    "Transport",
    "Target",
    "Tools",
    "Tags",
    "Changed",
  ]);
  await expect(names(page)).toHaveCount(50);
  await expect(ui.row(page, numbered(15))).toBeInViewport({ ratio: 1 });
  await page.mouse.wheel(0, 10_000);
  await expect(names(page)).toHaveCount(61);
  await expect(ui.row(page, "Travel")).toContainText(/Healthy.*\/mcp6旅行/);
  await expect(page.getByRole("table")).not.toContainText("hush");

  await page.keyboard.press("/");
  await expect(search(page)).toBeFocused();
  await page.keyboard.type("server 59");
  await expect(names(page)).toHaveText([numbered(59)]);
  await expect(search(page)).toHaveValue("server 59");
  for (const word of ["JOURNEYS", "旅行", "book_trip"]) {
    await search(page).fill("nothing like it");
    await expect(page.getByText("No server matches.")).toBeVisible();
    await search(page).fill(word);
    await expect(names(page)).toHaveText(["Travel"]);
  }
  await expect(page).toHaveURL(/\?q=book_trip$/);
  await page.reload();
  await expect(search(page)).toHaveValue("book_trip");
  await expect(ui.row(page, "Travel")).toContainText("book_trip");
  expect(upstreams.requests, "requests to the listed servers").toBe(requests);
});

test("filters and sort cover every record and live in the address", async ({
  page,
  toolyard: { api },
  upstreams,
}) => {
  await addFailing(api);
  const requests = upstreams.requests;
  await page.goto("servers?q=book_trip");
  await ui.select(page, "Status").selectOption("Failing");
  await ui.link(page, "Clear search and filters").click();
  await expect(search(page)).toHaveValue("");
  await ui.select(page, "Status").selectOption("Failing");
  await expect(names(page)).toHaveText(["Zombie"]);
  await expect(ui.row(page, "Zombie")).toContainText("Failing: start");
  await ui.select(page, "Status").selectOption("Any status");
  await ui.select(page, "Transport").selectOption("Streamable HTTP");
  await expect(page.getByText("61 in all")).toBeVisible();
  await ui.button(page, "Tools").click();
  await expect(names(page).first()).toHaveText("Travel");
  await ui.select(page, "Tags").focus();
  await ui.select(page, "Tags").selectOption("even");
  await ui.button(page, "Name").click();
  await expect(names(page).first()).toHaveText(numbered(2));
  await ui.button(page, "Name").click();
  await expect(names(page).first()).toHaveText(numbered(60));

  await page.reload();
  await expect(names(page)).toHaveCount(30);
  await expect(names(page).first()).toHaveText(numbered(60));
  await expect(ui.select(page, "Tags")).toHaveValue("even");
  await expect(ui.select(page, "Transport")).toHaveValue("Streamable HTTP");
  const sorted = page.getByRole("columnheader", { name: "Name" });
  await expect(sorted).toHaveAttribute("aria-sort", "descending");
  expect(upstreams.requests, "requests to the listed servers").toBe(requests);
});

test("servers are changed in bulk, and the palette jumps to what is left", async ({
  page,
  toolyard: { api },
}) => {
  await addFailing(api);
  const count = async (query) => (await api.get(`mcp-servers?${query}`)).total;
  const bar = ui.region(page, "Selected servers");
  await page.goto("servers?q=server+0");
  await ui.checkbox(page, `Select ${numbered(1)}`).check();
  await ui.checkbox(page, `Select ${numbered(2)}`).check();
  await ui.button(bar, "Tag").click();
  await ui.field(ui.dialog(page, "Tag 2 selected"), "Tags").fill("team, 本番");
  await ui.button(page, "Apply").click();
  await expect(ui.row(page, numbered(2))).toContainText("本番");
  expect(await count("tag=team")).toBe(2);

  for (const [action, status, off] of [
    ["Switch off", "Off", 1],
    ["Switch on", "Not checked", 0],
  ]) {
    await ui.checkbox(page, `Select ${numbered(3)}`).check();
    await ui.button(bar, action).click();
    await expect(ui.row(page, numbered(3))).toContainText(status);
    expect(await count("enabled=false")).toBe(off);
  }

  await search(page).fill("server");
  await expect(page.getByText("60 in all")).toBeVisible();
  await ui.checkbox(page, "Select all shown").check();
  await ui.button(bar, "Select all 60").click();
  await expect(bar).toContainText("60 selected");
  await ui.button(bar, "Delete").click();
  await ui.button(ui.dialog(page, "Delete 60 selected?"), "Delete").click();
  await ui.link(page, "Clear search and filters").click();
  await expect(names(page)).toHaveText(["Travel", "Zombie"]);

  const options = page.getByRole("listbox").getByRole("option");
  await page.keyboard.press("ControlOrMeta+k");
  await ui.select(page, "Server, tool or action").fill("weath");
  await expect(options).toHaveText([/Travel/, /weather/]);
  await checkAccessibility(page);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(ui.region(page, "weather")).toBeVisible();

  await page.keyboard.press("ControlOrMeta+k");
  await expect(options.first()).toHaveText("New server");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await ui.button(page, /^Jump to/).click();
  await ui.select(page, "Server, tool or action").fill("secr");
  await expect(options).toHaveText(["Secrets"]);
  await page.keyboard.press("Enter");
  await expect(ui.heading(page)).toHaveText("Secrets");
});
