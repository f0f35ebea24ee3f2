// The console's pages, each with what shows that it is ready.

import type { Sight } from "../page.ts";
import type { Growth } from "./calls.ts";

const row = (text: string): Sight => ({ selector: "tbody tr:first-child", text });
const tool: Sight = { selector: ".item-detail h2", text: "tool_0_" };

/** No page is followed by one that looks the same. */
export const PAGES: [path: string, growth: Growth, sight: Sight][] = [
  ["servers", "flat", row("large")],
  ["servers/new", "linear", { selector: ".test-run" }],
  ["servers/{server}", "linear", tool],
  ["servers/{server}?tab=access", "linear", row("api-keys-")],
  ["servers/{server}?tab=resources", "linear", tool],
  ["servers/{server}?tab=overview", "flat", { selector: ".facts" }],
  ["servers/{server}?tab=activity", "flat", { selector: ".charts" }],
  ["servers/{server}/edit", "linear", { selector: ".test-run" }],
  ["toolsets", "linear", row("toolsets-0")],
  ["toolsets/{toolset}", "linear", row("tool_0_")],
  ["toolsets/{toolset}/edit", "linear", { selector: ".chosen li" }],
  ["agents", "linear", row("agents-0")],
  ["agents/{agent}", "flat", { selector: "h1", text: "agents-0" }],
  ["agents/{agent}?tab=history", "linear", { selector: ".revisions li" }],
  ["agents/{agent}/edit", "linear", { selector: "select:has(option:nth-child(9))" }],
  ["servers/new/example", "flat", { selector: ".editor li", text: "greet" }],
  ["secrets", "linear", row("secret-0")],
  ["access", "linear", row("api-keys-")],
  ["activity", "flat", { selector: ".activity tr:nth-child(50)" }],
  ["activity?tab=audit", "flat", { selector: ".audit tbody tr" }],
  ["activity?tab=deleted", "flat", { selector: "tbody button.row-link" }],
  ["settings?tab=users", "linear", row("admin")],
  ["settings?tab=providers", "linear", row("http://")],
  ["settings?tab=system", "flat", { selector: ".facts" }],
];
