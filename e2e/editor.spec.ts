// The script editor: underlines, fixes, the tool list, the keyboard, and parts that fail.

import type { Page } from "@playwright/test";
import { button, field, loadTools, radio, save, setSource, source } from "./support/console.ts";
import { checkAccessibility, expect, test } from "./support/test.ts";

type Language = "Python" | "JavaScript";

const PYTHON_TOOL = 'def ping():\n    """Answers."""\n';
const JAVASCRIPT_TOOL =
  'export function ping() {}\nping.description = "Answers.";\nping.inputSchema = {};\n';

const packages = (page: Page) => field(page, "Packages");
const problems = (page: Page) => page.getByRole("list", { name: "Problems" });
const tools = (page: Page) => page.getByRole("list", { name: "Tools found" }).getByRole("button");
const underlines = (page: Page) => page.locator(".cm-lintRange");
const lines = async (page: Page) => (await page.locator(".cm-line").allTextContents()).join("\n");
const selection = (page: Page) => page.evaluate(() => getSelection()?.toString());
const choose = (page: Page, name: string) => radio(page, name).check();

async function open(page: Page, language: Language = "Python") {
  await page.goto("servers/new");
  await choose(page, "Script");
  await choose(page, language);
  await expect(tools(page)).toHaveText(["greet"]);
}

/** The colour that a custom property has in the editor. */
function colour(page: Page, property: string) {
  return page.locator(".editor").evaluate((editor, property) => {
    const probe = editor.appendChild(document.createElement("span"));
    probe.style.color = `var(${property})`;
    const { color } = getComputedStyle(probe);
    probe.remove();
    return color;
  }, property);
}

test.beforeEach(({ signIn }) => signIn("developer"));

const RED = "--underline-error";
const YELLOW = "--underline-warning";
const ACCENT = "--accent";

/** Source, what is underlined, its colour, and the explanation. */
const UNDERLINES: Record<Language, [string, string[], string, string][]> = {
  Python: [
    [`${PYTHON_TOOL}x = = 1`, ["="], RED, "Syntax error: Expected an expression"],
    [`${PYTHON_TOOL}return`, ["return"], RED, "`return` statement outside of a function"],
    ["LIMIT", ["LIMIT"], YELLOW, "No function would become a tool"],
    [PYTHON_TOOL.repeat(2), ["ping", "ping"], YELLOW, "More than one function is named ping"],
    ["def bare(): pass", ["bare"], YELLOW, "bare has no docstring"],
    ['def f(絵: str = "👩‍👩‍👧", 都市=1):\n  "天気"', ["都市"], YELLOW, "都市 has no type hint"],
    [`import os, boto3\n${PYTHON_TOOL}`, ["boto3"], YELLOW, "boto3 is not in the standard library"],
  ],
  JavaScript: [
    ['const 天気 = "🌧️" + ;', [";"], RED, "Syntax error: Unexpected token"],
    ["LIMIT", ["LIMIT"], YELLOW, "No function would become a tool"],
    [
      "/* 🌧️ 雨 */ export function 予報() {}\n予報.inputSchema = {};",
      ["予報"],
      YELLOW,
      "予報 has no description",
    ],
    ['export function f() {}\nf.description = "";', ["f"], ACCENT, "f has no inputSchema"],
    [`import "zod";\n${JAVASCRIPT_TOOL}`, ['"zod"'], YELLOW, "zod is not in the standard library"],
    [
      `${JAVASCRIPT_TOOL}export { ping };`,
      ["ping", "ping"],
      YELLOW,
      "More than one function is named ping",
    ],
  ],
};

for (const language of ["Python", "JavaScript"] as const) {
  test(`each ${language} problem is underlined, explained on hover and listed`, async ({
    page,
  }) => {
    await open(page, language);
    await expect(page.getByText("No problems found")).toBeVisible();
    for (const [text, underlined, property, explanation] of UNDERLINES[language]) {
      await test.step(explanation, async () => {
        await setSource(page, text);
        await expect(problems(page)).toContainText(explanation);
        await expect(underlines(page)).toHaveText(underlined);
        const first = underlines(page).first();
        await expect(first).toHaveCSS("text-decoration-style", "wavy");
        await expect(first).toHaveCSS("text-decoration-color", await colour(page, property));
        await first.hover();
        await expect(page.locator(".cm-tooltip-lint")).toContainText(explanation);
        await page.mouse.move(0, 0);
      });
    }
    await checkAccessibility(page);
  });
}

test("Python's fixes add a docstring to type over, and the packages", async ({ page }) => {
  await open(page);
  await setSource(page, "import yaml, boto3  # 設定 🌧️\ndef load():\n    return 1");
  await underlines(page).getByText("load").hover();
  await page.locator(".cm-tooltip-lint").getByText("Add a docstring").click();
  await page.keyboard.type("Loads.");
  expect(await lines(page)).toContain('def load():\n    """Loads."""\n    return 1');

  await button(page, "Add PyYAML, boto3 to Packages").first().press("Enter");
  await expect(packages(page)).toHaveValue("PyYAML\nboto3");
  await expect(page.getByText("No problems found")).toBeVisible();
  await expect(source(page)).toBeFocused();

  await packages(page).clear();
  await expect(underlines(page)).toHaveText(["yaml", "boto3"]);
});

test("JavaScript's fixes add a description and a schema, and can be undone", async ({ page }) => {
  await open(page, "JavaScript");
  await setSource(page, "export const find = ({ query, limit = 5 }) => [];");
  await button(problems(page), "Add a description").click();
  await page.keyboard.type("Finds.");
  await expect(problems(page).getByRole("listitem")).toHaveCount(1);
  await button(problems(page), "Add an inputSchema").click();
  await expect(page.getByText("No problems found")).toBeVisible();
  expect(await lines(page)).toContain('find.description = "Finds.";\nfind.inputSchema = {');
  expect(await lines(page)).toContain('limit: { type: "number" },\n  },\n  required: ["query"],');

  await page.keyboard.press("ControlOrMeta+z");
  await expect(problems(page)).toContainText("find has no inputSchema");
});

test("tools and problems lead to their place, and tools outlast a syntax error", async ({
  page,
}) => {
  await open(page, "JavaScript");
  const filler = "// 天気 🌧️\n".repeat(200);
  await setSource(page, `export function first() {}\n${filler}export function last() {}`);
  await expect(tools(page)).toHaveText(["first", "last"]);
  await tools(page).first().click();
  await expect(source(page)).toBeFocused();
  expect(await selection(page)).toBe("first");

  await page.keyboard.press("ControlOrMeta+Home");
  await page.keyboard.type("const = ");
  await expect(problems(page)).toContainText("Syntax error");
  await tools(page).last().click();
  await expect(page.getByText("export function last")).toBeInViewport();
  expect(await selection(page)).toBe("last");

  await problems(page).getByRole("button", { name: "Line 1" }).press("Enter");
  await expect.poll(() => selection(page)).toBe("=");
});

test("a traceback leads to its line", async ({ page }) => {
  await open(page);
  await setSource(page, "import os\nif os:\n    raise ValueError\n");
  await loadTools(page);
  await page.getByTitle("Go to line 3").first().click();
  await expect(source(page)).toBeFocused();
  await page.keyboard.type("# ");
  expect(await lines(page)).toContain("    # raise ValueError");
});

test("Tab indents, and Esc then Tab moves to the next field", async ({ page }) => {
  await open(page);
  await source(page).press("ControlOrMeta+End");
  await page.keyboard.press("Tab");
  await page.keyboard.type("x = 1 / 2");
  expect(await lines(page)).toMatch(/\n {4}x = 1 \/ 2$/);
  await expect(page.getByText("No problems found")).toBeVisible();

  // With a selection, Escape has other work as well.
  await page.keyboard.press("Shift+ArrowLeft");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Tab");
  await expect(packages(page)).toBeFocused();

  await page.keyboard.press("Shift+Tab");
  await expect(source(page)).toBeFocused();
  // Someone who is only passing through changes nothing.
  await page.keyboard.press("Tab");
  await expect(packages(page)).toBeFocused();
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("End");
  await page.keyboard.press("Shift+Tab");
  expect(await lines(page)).toMatch(/\nx = 1 \/ 2$/);
});

test("typing over several lines replaces or brackets them, within the CSP", async ({ page }) => {
  await open(page);
  const example = await lines(page);
  await source(page).press("ControlOrMeta+a");
  await page.keyboard.type("(");
  await expect.poll(() => lines(page)).toBe(`(${example})`);
  await source(page).press("ControlOrMeta+a");
  await page.keyboard.insertText(PYTHON_TOOL);
  await expect.poll(() => lines(page)).toBe(PYTHON_TOOL);
});

test("text from an input method arrives whole, though checks run meanwhile", async ({ page }) => {
  await open(page);
  await setSource(page, "def ");
  const input = await page.context().newCDPSession(page);
  for (const text of ["て", "てん", "てんき"]) {
    const end = text.length;
    await input.send("Input.imeSetComposition", { text, selectionStart: end, selectionEnd: end });
    await expect(tools(page)).toHaveText([text]);
  }
  await input.send("Input.insertText", { text: "天気" });
  await expect.poll(() => lines(page)).toBe("def 天気");
});

test("changing language swaps the untouched example and rechecks typed code", async ({ page }) => {
  await open(page, "JavaScript");
  expect(await lines(page)).toContain("export function greet");
  await setSource(page, JAVASCRIPT_TOOL);
  await expect(tools(page)).toHaveText(["ping"]);
  await choose(page, "Python");
  await expect(problems(page)).toContainText("Syntax error");
  expect(await lines(page)).toBe(JAVASCRIPT_TOOL);
});

test("warnings do not block saving, and a refusal focuses the editor", async ({
  page,
  toolyard,
  guard,
}) => {
  guard.expectHttpFailure(422, "mcp-servers");
  await open(page);
  await field(page, "Name").fill("Bare");
  await setSource(page, "def bare(:");
  await button(page, "Save").click();
  await expect(source(page)).toHaveAttribute("aria-invalid", "true");
  await expect(source(page)).toBeFocused();

  await setSource(page, "def bare(a): pass");
  await expect(page.getByText("2 problems")).toBeVisible();
  const { transport } = await toolyard.api.get(`mcp-servers/${await save(page)}`);
  expect(transport.source).toBe("def bare(a): pass");
});

test("a script saved with Windows line ends is underlined exactly", async ({ page, toolyard }) => {
  const text = "# 天気\r\n\r\ndef bare():\r\n    pass\r\n";
  const transport = { type: "script", language: "python", source: text };
  const { id } = await toolyard.api.post("mcp-servers", { name: "Windows", transport });
  await page.goto(`servers/${id}/edit`);
  await expect(underlines(page)).toHaveText(["bare"]);
});

test("a worker that crashes is replaced", async ({ page }) => {
  await open(page);
  await setSource(page, "(".repeat(29_000));
  await expect(page.getByText("This script could not be checked")).toBeVisible();
  await setSource(page, "def bare(): pass");
  await expect(underlines(page)).toHaveText(["bare"]);
  await expect.poll(() => page.workers().length).toBe(1);
});

test("typing does not wait for a stuck worker, which is replaced", async ({ page }) => {
  await open(page);
  await page.workers()[0]?.evaluate(() => {
    self.postMessage = () => {
      for (;;);
    };
  });
  await setSource(page, "def bare(): ");
  await page.keyboard.type("pass");
  expect(await lines(page)).toBe("def bare(): pass");
  await expect(underlines(page)).toHaveText(["bare"]);
});

test("without CodeMirror the script is plain text, until Retry loads it", async ({
  page,
  guard,
}) => {
  guard.expectHttpFailure(503, "editor.js");
  await page.route("**/editor.js", (route) => route.fulfill({ status: 503 }));
  await page.goto("servers/new");
  await choose(page, "Script");
  await expect(page.getByText("The editor could not be loaded")).toBeVisible();
  await source(page).fill("def bare(): pass");
  await checkAccessibility(page);
  await button(page, "Retry").click();
  await expect(underlines(page)).toHaveText(["bare"]);
});

test.describe("under a sub-path", () => {
  test.use({ deployment: "nginx-proxy" });

  test("only what a script needs is loaded, and its worker ends with it", async ({ page }) => {
    const loaded = new Set<string>();
    page.context().on("request", (request) => {
      const file = request.url().match(/(editor|lint-\w+)\.\w+$/)?.[0];
      if (file) loaded.add(file);
    });
    await page.goto("servers/new");
    await expect(field(page, "URL")).toBeVisible();
    expect([...loaded]).toEqual([]);

    await choose(page, "Script");
    await expect(tools(page)).toHaveText(["greet"]);
    await expect(source(page)).toBeVisible();
    expect([...loaded].sort()).toEqual(["editor.js", "lint-python.js", "lint-python.wasm"]);

    await page.getByRole("radio").first().check();
    await expect.poll(() => page.workers().length).toBe(0);
  });
});

test.describe("in Japanese on a phone", () => {
  test.use({ locale: "ja-JP", viewport: { width: 390, height: 800 } });

  test("problems and search are translated, and nothing overflows", async ({ page }) => {
    await page.goto("servers/new/example");
    await setSource(page, `def bare(): return "${"long ".repeat(40)}"`);
    await expect(page.getByRole("list", { name: "問題" })).toContainText("docstring がない");
    await page.keyboard.press("ControlOrMeta+f");
    await field(page, "検索").pressSequentially("return");
    await expect(page.locator(".cm-searchMatch")).toHaveText(["return"]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    await checkAccessibility(page);
  });
});
