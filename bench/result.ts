// Showing a result of 10 MB, in each shape that one can have, and then its raw JSON.

import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { imageResult, textResult, upstream } from "../e2e/fixtures/shelves.ts";
import * as ui from "../e2e/support/console.ts";
import { remote } from "../e2e/support/records.ts";
import {
  newPage,
  reportWaits,
  type Sight,
  signIn,
  timeToClick,
  type Wait,
  waited,
} from "./page.ts";
import type { Report } from "./report.ts";
import type { Scope } from "./scope.ts";

const BYTES = 10_000_000;
const ROUNDS = 5;
const RAW: Sight = { selector: "pre[aria-label='Raw JSON']", text: '"content": [' };

const line = (n: number) => `${n}: "GET /shelves/${n}" was answered in ${n % 97} ms`;
const record = (n: number) => ({ id: n, name: `Record ${n}`, open: true, tags: ["a", "b"] });
const text = (text: string): Sight => ({ selector: ".result pre", text });

const SHAPES: Record<string, () => [result: object, sight: Sight]> = {
  "one long line": () => [textResult(enough(line).join(" ")), text(line(0))],
  "many lines": () => [textResult(enough(line).join("\n")), text(line(0))],
  "structured content": () => [
    { content: [], structuredContent: { records: enough(record) } },
    text('"name": "Record 0"'),
  ],
  "many items": () => [
    { content: enough((n) => ({ type: "text", text: line(n) })) },
    text(line(0)),
  ],
  "long items": () => [
    { content: enough((n) => ({ type: "text", text: `${line(n)}\n`.repeat(2000) })) },
    text(line(0)),
  ],
  "an image": () => [imageResult(Math.ceil(Math.sqrt(BYTES / 4))), { selector: ".result img" }],
};

export async function result(scope: Scope, report: Report): Promise<void> {
  const [toolyard, browser] = [await scope.toolyard(), await scope.browser()];
  const page = await newPage(browser, await signIn(browser, toolyard));
  const raw: Record<string, Wait[]> = {};
  for (const [name, make] of Object.entries(SHAPES)) {
    const [result, sight] = make();
    const transport = remote(await scope.serve(upstream(1, result)));
    const { id } = await toolyard.api.post("mcp-servers", { name, transport });
    const [shown, opened]: [Wait[], Wait[]] = [[], []];
    while (shown.length < ROUNDS) {
      await page.goto(`${toolyard.url}servers/${id}`);
      await ui.button(page, "Run").waitFor();
      shown.push(await waited(page, () => timeToClick(ui.button(page, "Run"), sight)));
      const summary = page.locator("summary", { hasText: "Raw JSON" });
      opened.push(await waited(page, () => timeToClick(summary, RAW)));
    }
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      ui.button(page, "Download all").last().click(),
    ]);
    assert.deepEqual(await json(await download.createReadStream()), result, "the download");
    reportWaits(report, `10 MB result, ${name}`, { [name]: shown });
    raw[name] = opened;
  }
  reportWaits(report, "10 MB result, raw JSON, the slowest shape", raw);
}

/** As many items as fill the result. */
function enough<T>(item: (n: number) => T): T[] {
  const items = [];
  for (let bytes = 0; bytes < BYTES; bytes += JSON.stringify(items.at(-1)).length + 1) {
    items.push(item(items.length));
  }
  return items;
}
