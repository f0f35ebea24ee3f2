// 500 page changes in the console, and what its tab holds as they go by.

import assert from "node:assert/strict";
import type { CDPSession } from "@playwright/test";
import { follow, newPage, signIn } from "./page.ts";
import { type Report, rounded } from "./report.ts";
import { PAGES } from "./scale/pages.ts";
import { fill, site } from "./scale/site.ts";
import type { Scope } from "./scope.ts";

const CHANGES = Number(process.env.SOAK_PAGES ?? 500);
const MEBIBYTE = 1 << 20;
/** The console does not expose its memory, so it is caught as the wasm starts. */
const KEEP_MEMORY = `{
  const { instantiateStreaming } = WebAssembly;
  WebAssembly.instantiateStreaming = async (...args) => {
    const started = await instantiateStreaming(...args);
    globalThis.wasmMemory ??= started.instance.exports.memory;
    return started;
  };
}`;

export async function wander(scope: Scope, report: Report): Promise<void> {
  const [records, browser] = [await site(scope, 100), await scope.browser()];
  const page = await newPage(browser, await signIn(browser, records.toolyard, "admin"));
  const errors: Error[] = [];
  page.on("pageerror", (error) => errors.push(error));
  await page.addInitScript(KEEP_MEMORY);
  await page.goto(`${records.toolyard.url}settings`);
  await page.getByRole("tablist").waitFor();
  const devTools = await page.context().newCDPSession(page);

  const tours = [];
  while (tours.length * PAGES.length < CHANGES) {
    for (const [address, , sight] of PAGES) await follow(page, fill(address, records), sight);
    const held = await holdings(devTools);
    tours.push(held);
    const figures = held.map(([name, value, unit]) => `${name} ${rounded(value)} ${unit}`.trim());
    console.error(`${tours.length * PAGES.length} pages: ${figures.join(", ")}`);
  }
  assert.deepEqual(errors, []);

  // By then the browser has compiled what it will.
  const settled = Math.ceil(tours.length / 4);
  for (const [index, [name, value, unit]] of (tours.at(-1) ?? []).entries()) {
    const measure = `After ${tours.length * PAGES.length} page changes, ${name}`;
    const beside = {
      name: `after ${settled * PAGES.length}`,
      value: tours[settled - 1]?.[index]?.[1] ?? 0,
    };
    report({ measure, value, unit, beside, target: { atMost: 1.15 } });
  }
}

async function holdings(devTools: CDPSession): Promise<[string, number, string][]> {
  // Some objects are only freed by the finalizers of the collection before.
  for (let n = 0; n < 3; n++) await devTools.send("HeapProfiler.collectGarbage");
  const { nodes, jsEventListeners } = await devTools.send("Memory.getDOMCounters");
  const { usedSize } = await devTools.send("Runtime.getHeapUsage");
  const { result } = await devTools.send("Runtime.evaluate", {
    expression: "wasmMemory.buffer.byteLength",
  });
  return [
    ["wasm memory", result.value / MEBIBYTE, "MiB"],
    ["JS heap", usedSize / MEBIBYTE, "MiB"],
    ["DOM nodes", nodes, ""],
    ["listeners", jsEventListeners, ""],
  ];
}
