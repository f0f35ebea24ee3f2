// From a click or a key to the paint that shows its effect, on the largest inputs.

import assert from "node:assert/strict";
import type { Page } from "@playwright/test";
import { toolDescription, toolName, upstream } from "../e2e/fixtures/shelves.ts";
import * as ui from "../e2e/support/console.ts";
import { remote, script } from "../e2e/support/records.ts";
import { firstRow, newPage, type Sight, signIn, timeToClick, timeToReact } from "./page.ts";
import type { Report } from "./report.ts";
import { percentile } from "./sample.ts";
import type { Scope } from "./scope.ts";
import { longScript } from "./sources.ts";

const SERVERS = 10_000;
const TOOLS = 1000;
const CHARACTERS = 30_000;
const ROUNDS = 10;

/** Repeats some clicks or keys, which are told a digit from 1 to 9, and reports their times. */
type Repeat = (what: string, round: (digit: number) => Promise<number[]>) => Promise<void>;

export async function react(scope: Scope, report: Report): Promise<void> {
  const [{ api, url }, page] = await scope.toolyard(SERVERS).then(async (toolyard) => {
    const browser = await scope.browser();
    return [toolyard, await newPage(browser, await signIn(browser, toolyard))] as const;
  });
  const repeater =
    (input: string): Repeat =>
    async (what, round) => {
      const times = [];
      for (let n = 0; n < ROUNDS; n++) times.push(...(await round((n % 9) + 1)));
      const measure = `${input}, ${what}, to paint, 95th percentile`;
      report({ measure, value: percentile(times, 0.95), unit: "ms", target: { atMost: 50 } });
    };
  await page.goto(url);
  await list(page, repeater("10,000 servers"));

  const transport = remote(await scope.serve(upstream(TOOLS)));
  const { id } = await api.post("mcp-servers", { name: "Shelves", transport });
  const repeat = repeater("1,000 tools");
  await page.goto(`${url}servers/${id}`);
  await workbench(page, repeat);
  await palette(page, repeat);
  await page.goto(`${url}servers/${id}/edit`);
  await testRun(page, repeat);
  await page.goto(`${url}toolsets/new`);
  await picker(page, repeat);
  await ui.button(page, "Save").click();
  await page
    .getByRole("tabpanel")
    .getByText(`and ${TOOLS - 50} more`)
    .waitFor();

  const { source } = longScript("python", CHARACTERS - 100);
  const long = await api.post("mcp-servers", { name: "Long", transport: script("python", source) });
  await page.goto(`${url}servers/${long.id}/edit`);
  await form(page, repeater("30,000-character script"));
}

async function list(page: Page, repeat: Repeat) {
  const counted = (count: number) => ({ selector: ".bulk-bar", text: `${count} selected` });
  await repeat("ticking rows", async (digit) => {
    const one = await timeToClick(page.locator("tbody input").nth(digit), counted(1));
    const all = page.locator("thead input");
    return [one, await timeToClick(all, counted(50)), await timeToClick(all)];
  });
  await repeat("sorting", async () => {
    const times = [];
    for (const [order, first] of Object.entries({ descending: 9999, ascending: 0 })) {
      const sorted = { selector: `th.name[aria-sort=${order}]` };
      times.push(await timeToClick(ui.button(page, "Name"), sorted));
      await page.locator(firstRow("").selector).getByText(`sample-${first}`).waitFor();
    }
    return times;
  });
}

/** Narrows a list of tools by a digit, and widens it again. */
async function filter(page: Page, digit: number, first: string): Promise<number[]> {
  const showing = (n: number): Sight => ({ selector: first, text: toolName(n) });
  return [
    await timeToReact(page, String(digit), showing(digit)),
    await timeToReact(page, "Backspace", showing(0)),
  ];
}

async function workbench(page: Page, repeat: Repeat) {
  const entries = page.locator(".items li button");
  await page.getByRole("searchbox").fill("tool_");
  await repeat("filtering the Tools tab", (digit) => filter(page, digit, ".items li:first-child"));
  await repeat("choosing in the Tools tab", async (digit) => {
    const chosen = (n: number) =>
      timeToClick(entries.nth(n), { selector: ".item-detail h2", text: toolName(n) });
    return [await chosen(digit), await chosen(0)];
  });
  await repeat("switching tabs", async () => {
    const selected = { selector: "[role=tab][aria-selected=true]", text: "Tools" };
    const away = await timeToClick(ui.tab(page, "Overview"), { selector: ".facts" });
    const back = await timeToClick(ui.tab(page, "Tools"), selected);
    await entries.first().waitFor();
    return [away, back];
  });
}

async function palette(page: Page, repeat: Repeat) {
  const active = (text: string) => ({ selector: "[role=option][aria-selected=true]", text });
  await repeat("the command palette", async (digit) => {
    const opened = await timeToClick(ui.button(page, /^Jump to/), { selector: ".palette" });
    await page.getByRole("combobox").fill("tool_");
    const typed = await timeToReact(page, String(digit));
    await page.getByRole("option").nth(1).getByText(toolName(digit)).waitFor();
    const moved = await timeToReact(page, "ArrowDown", active(toolName(digit)));
    return [opened, typed, moved, await timeToReact(page, "Escape")];
  });
}

async function testRun(page: Page, repeat: Repeat) {
  await ui.loadTools(page);
  const described = (n: number) => ({ selector: ".test-run .hint", text: toolDescription(n) });
  await ui.select(page, "Tool").focus();
  await repeat("choosing in Test Run", async () => [
    await timeToReact(page, "ArrowDown", described(1)),
    await timeToReact(page, "ArrowUp", described(0)),
  ]);
  await repeat("typing in Test Run", (digit) => type(page, "Arguments", digit));
}

async function picker(page: Page, repeat: Repeat) {
  const region = ui.region(page, "Add tools");
  await ui.field(page, "Name").fill("Everything");
  await region.getByRole("searchbox").fill("Shelves");
  await ui.button(region, "Shelves").click();
  await region.getByLabel("Filter tools").fill("tool_");
  await repeat("filtering the toolset picker", (digit) => filter(page, digit, ".pick:first-child"));
  await ui.button(region, "Add all").click();
  const rest = (chosen: number) => ({ selector: "fieldset .centred", text: ` ${chosen - 50} ` });
  await repeat("ticking in the picker, with all chosen", async (digit) => {
    const box = ui.checkbox(region, toolName(digit));
    return [await timeToClick(box, rest(TOOLS - 1)), await timeToClick(box, rest(TOOLS))];
  });
  await repeat("renaming one of those", (n) => type(page, `Name for Shelves ${toolName(0)}`, n));
}

async function form(page: Page, repeat: Repeat) {
  await page.getByRole("list", { name: "Tools found" }).getByText("add_0").first().waitFor();
  await ui.source(page).press("ControlOrMeta+End");
  const counted = (count: number) => ({ selector: ".counter", text: `${count} /` });
  await repeat("typing in the editor", async () => {
    const times = [];
    for (const [key, added] of [
      ["#", 1],
      ["Enter", 2],
      ["Backspace", 1],
      ["Backspace", 0],
    ] as const) {
      times.push(await timeToReact(page, key, counted(CHARACTERS - 100 + added)));
    }
    return times;
  });
  await repeat("typing in the other fields", async (digit) => [
    ...(await type(page, "Name", digit)),
    ...(await type(page, /^Description/, digit)),
    ...(await type(page, /^Packages/, digit)),
  ]);
}

/** Types a digit at the end of a field, and takes it back. */
async function type(page: Page, name: string | RegExp, digit: number): Promise<number[]> {
  const field = ui.field(page, name);
  await field.press("ControlOrMeta+End");
  const before = await field.inputValue();
  const typed = await timeToReact(page, String(digit));
  assert.equal(await field.inputValue(), before + digit);
  return [typed, await timeToReact(page, "Backspace")];
}
