// Filtering 1,000,000 recorded calls: every combination through REST, and the worst on the page.

import assert from "node:assert/strict";
import * as ui from "../e2e/support/console.ts";
import type { Toolyard } from "../e2e/support/toolyard.ts";
import { COMMON, OTHER, RARE, recordCalls } from "./calls.ts";
import { newPage, reportWaits, signIn, timeToReact, type Wait, waited } from "./page.ts";
import type { Report } from "./report.ts";
import { median, timed } from "./sample.ts";
import type { Scope } from "./scope.ts";

const CALLS = 1_000_000;
const ROUNDS = 3;
const PAGE = 50;

type Filter = Record<string, string>;

const SPANS: Filter[] = [{}, { period: "hour" }, { period: "week" }, { cursor: `${CALLS / 2}` }];

export async function activity(scope: Scope, report: Report): Promise<void> {
  const toolyard = await scope.toolyard();
  recordCalls(toolyard.dataDir, CALLS);
  await reportFilters(toolyard, report, "1,000,000 calls");

  const browser = await scope.browser();
  const page = await newPage(browser, await signIn(browser, toolyard));
  const waits: Record<string, Wait[]> = {};
  for (const [key, label] of [
    ["endpoint", "Endpoint"],
    ["caller", "Caller"],
    ["tool", "Tool"],
  ] as const) {
    const others = pick(
      COMMON,
      Object.keys(COMMON).filter((other) => other !== key),
    );
    await page.goto(`${toolyard.url}activity?${new URLSearchParams(others)}`);
    const box = page.getByRole("searchbox", { name: label });
    const [found, lost]: [Wait[], Wait[]] = [[], []];
    // Each value is one key away from the other, so rows and their absence take turns.
    const retype = async (value: string, selector: string) => {
      await box.press("Shift+ArrowLeft");
      return waited(page, () => timeToReact(page, value.slice(-1), { selector }));
    };
    await box.fill(OTHER[key]);
    await page.getByText("No call matches").waitFor();
    while (found.length < ROUNDS) {
      found.push(await retype(COMMON[key], `.activity tr:nth-child(${PAGE})`));
      await ui.button(page, "Show more").waitFor();
      lost.push(await retype(OTHER[key], ".empty"));
    }
    Object.assign(waits, { [`${key} found`]: found, [`${key} lost`]: lost });
  }
  reportWaits(report, "1,000,000 calls, slowest filter on the page", waits);
}

export async function activityOnPostgres(scope: Scope, report: Report): Promise<void> {
  const toolyard = await scope.toolyard();
  recordCalls(toolyard.dataDir, CALLS);
  await scope.moveToPostgres(toolyard);
  await reportFilters(toolyard, report, "PostgreSQL, 1,000,000 calls");
}

async function reportFilters(toolyard: Toolyard, report: Report, title: string): Promise<void> {
  const all = combinations(Object.keys(COMMON));
  const groups: Record<string, [Filter, number][]> = {
    "common values": all.flatMap((keys) =>
      SPANS.map((more): [Filter, number] => [{ ...pick(COMMON, keys), ...more }, PAGE]),
    ),
    "rare values": all.map((keys) => [pick(RARE, keys), 1]),
    "values that never meet": all
      .filter((keys) => keys.length > 1)
      .flatMap(([first = "", ...rest]) =>
        [OTHER, RARE].map((odd): [Filter, number] => [
          { ...pick(odd, [first]), ...pick(COMMON, rest) },
          0,
        ]),
      ),
  };
  for (const [name, filters] of Object.entries(groups)) {
    const times = [];
    for (const [filter, count] of filters) times.push(await timeFilter(toolyard, filter, count));
    const measure = `${title}, slowest of ${times.length} filters by ${name}, REST`;
    report({ measure, value: Math.max(...times), unit: "ms", target: { atMost: 500 } });
  }
}

async function timeFilter(toolyard: Toolyard, filter: Filter, count: number): Promise<number> {
  const query = `activity?${new URLSearchParams(filter)}`;
  const facts = Object.keys(filter).filter((key) => key in COMMON);
  const ask = async () => {
    const { items } = await toolyard.api.get(query);
    const found = items.map((item: Filter) => pick(item, facts));
    assert.deepEqual(found, Array(count).fill(pick(filter, facts)), query);
  };
  const times = [];
  while (times.length < ROUNDS) times.push(await timed(ask));
  return median(times);
}

function pick(values: Filter, keys: string[]): Filter {
  return Object.fromEntries(Object.entries(values).filter(([key]) => keys.includes(key)));
}

/** Every choice of one or more. */
function combinations([first, ...rest]: string[]): string[][] {
  if (first === undefined) return [];
  const without = combinations(rest);
  return [[first], ...without.map((keys) => [first, ...keys]), ...without];
}
