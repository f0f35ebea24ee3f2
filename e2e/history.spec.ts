// A record's History tab, deleted records, and the audit trail.

import * as ui from "./support/console.ts";
import { MASK, script, stdio } from "./support/records.ts";
import { checkAccessibility, expect, test } from "./support/test.ts";

const revision = (page, number) =>
  ui.button(page.getByRole("list", { name: "Revisions" }), new RegExp(`^Revision ${number} `));

const longScript = Array.from(
  { length: 500 },
  (_, n) => `export function tool${n}(a, b) {\n  return a + b + ${n};\n}\n`,
).join("");

/** A public script whose second revision edits a line and a masked value, and is not public. */
async function editedScript(api) {
  const transport = { ...script("javascript", longScript), env: { TOKEN: "first-value" } };
  const server = await api.post("mcp-servers", {
    name: "Maths",
    transport,
    access: { public: true },
  });
  const source = longScript.replace("a + b + 250;", "a * b + 250;");
  const edited = { ...transport, source, env: { TOKEN: "second-value" } };
  await api.put(`mcp-servers/${server.id}`, { name: "Maths", transport: edited, access: {} });
  return server.id;
}

test("a script's edit is shown side by side, and restored without making it public", async ({
  page,
  signIn,
  toolyard: { api },
}) => {
  const id = await editedScript(api);
  await signIn("developer");
  await page.goto(`servers/${id}?tab=history`);
  await expect(revision(page, 2)).toContainText("Environment Variables / TOKEN, Public, Source");
  await expect(revision(page, 2)).toContainText("Admin token");
  await expect(ui.group(page, "Environment Variables / TOKEN")).toContainText(
    `${MASK} (another value)`,
  );
  const source = ui.group(page, "Source");
  const before = await source.getByText("return a + b + 250;").boundingBox();
  const after = await source.getByText("return a * b + 250;").boundingBox();
  expect([after.y === before.y, after.x > before.x]).toEqual([true, true]);
  await expect(source).not.toContainText("tool0(");
  await checkAccessibility(page);
  await ui.button(source, "Show 748 unchanged lines").click();
  await expect(source).toContainText("tool0(");
  await expect(ui.button(page, "Erase earlier revisions")).toBeHidden();

  await revision(page, 1).click();
  await ui.radio(page, "Changes since").check();
  await expect(source).toContainText("a * b + 250;");
  await ui.button(page, "Restore").click();
  const dialog = ui.dialog(page, "Restore revision 1?");
  await expect(dialog).toContainText("It would be public");
  await ui.checkbox(dialog, "Keep today's access").uncheck();
  await expect(ui.button(dialog, "Restore and widen access")).toBeVisible();
  await checkAccessibility(page);
  await ui.checkbox(dialog, "Keep today's access").check();
  await expect(page.locator("body")).not.toContainText(/first-value|second-value/);
  await ui.button(dialog, "Restore").click();

  await expect(revision(page, 3)).toContainText(/Restored revision 1\s*developer/);
  expect((await api.get(`mcp-servers/${id}`)).access.public).toBe(false);
  expect((await api.get(`mcp-servers/${id}/transport`)).env.TOKEN).toBe("first-value");
});

test("a restore that someone overtook is shown anew, and an admin erases revisions", async ({
  page,
  signIn,
  toolyard: { api },
  guard,
}) => {
  const { id } = await api.post("toolsets", { name: "Trips" });
  await api.put(`toolsets/${id}`, { name: "Journeys" });
  await signIn("admin");
  await page.goto(`toolsets/${id}`);
  await ui.tab(page, "History").click();
  await revision(page, 1).click();
  await ui.button(page, "Restore").click();
  const dialog = ui.dialog(page, "Restore revision 1?");
  await expect(ui.group(dialog, "Name")).toContainText("Journeys");
  await api.put(`endpoints/${id}/access`, { apiKey: false });
  guard.expectHttpFailure(409, `records/${id}/restore`);
  await ui.button(dialog, "Restore").click();
  await expect(dialog).toContainText("Someone changed this record meanwhile");
  await ui.checkbox(dialog, "Keep today's access").uncheck();
  await ui.button(dialog, "Restore and widen access").click();
  await expect(ui.heading(page)).toHaveText("Trips");
  expect((await api.get(`toolsets/${id}`)).access.apiKey).toBe(true);

  await ui.button(page, "Erase earlier revisions").click();
  await ui.button(page, "Erase for good").click();
  await expect(revision(page, 1)).toBeHidden();
  await expect(ui.group(ui.region(page, "Revision 4"), "Name")).toContainText("Trips");
});

test("a deleted agent comes back under a new name, without the toolset that was erased", async ({
  page,
  signIn,
  toolyard: { api },
  upstreams,
}) => {
  const toolset = await api.post("toolsets", { name: "Trips" });
  const model = { baseUrl: await upstreams.closedPort(), name: "small" };
  const fields = { name: "Planner", instructions: "Plan the trip.", model };
  const agent = await api.post("agents", { ...fields, toolsetId: toolset.id });
  await api.delete(`agents/${agent.id}`);
  await api.delete(`toolsets/${toolset.id}`);
  await api.post("agents", fields);
  await signIn("admin");
  await page.goto("agents");
  await ui.link(page, "Deleted").click();
  await ui.button(page, "Planner").click();
  await expect(ui.group(page, "Instructions")).toContainText("Plan the trip.");
  await ui.button(page, "Close").click();
  await expect(ui.row(page, "Trips")).toBeHidden();
  await ui.select(page, "Kind").selectOption({ label: "Any kind" });
  await ui.button(page, "Erase for good: Trips").click();
  await ui.button(ui.dialog(page, "Erase Trips for good?"), "Erase for good").click();
  await expect(ui.row(page, "Trips")).toBeHidden();

  await ui.button(page, "Restore Planner").click();
  const dialog = ui.dialog(page, "Restore Planner?");
  await expect(dialog).toContainText("the agent gets none");
  await ui.field(dialog, "Name").fill("Old planner");
  await ui.field(dialog, "Slug").fill("old-planner");
  await checkAccessibility(page);
  await ui.button(dialog, "Restore").click();
  await expect(ui.heading(page)).toHaveText("Old planner");
  await ui.tab(page, "History").click();
  await expect(revision(page, 2)).toContainText("Deleted");
});

test("the audit trail is paged, and its filters live in the address", async ({
  page,
  signIn,
  toolyard: { api },
}) => {
  const secret = await api.post("secrets", { name: "oldest", entries: { key: "first-value" } });
  await api.patch(`secrets/${secret.id}`, { entries: { key: "second-value" } });
  for (let n = 0; n < 50; n++) await api.post("secrets", { name: `s${n}`, entries: { a: "b" } });
  await signIn("admin");
  await page.goto("activity");
  await ui.tab(page, "Audit").click();
  const rows = page.getByRole("table", { name: "Audit" }).getByRole("row");
  await expect(rows).toHaveCount(51);
  await ui.button(page, "Show more").click();
  await expect(rows.last()).toContainText("oldest");

  await ui.select(page, "Action").selectOption({ label: "Changed" });
  await page.getByRole("searchbox", { name: "What" }).fill("OLD");
  await expect(page).toHaveURL(/tab=audit&q=OLD&action=changed/);
  await page.reload();
  await expect(rows).toHaveCount(2);
  await expect(rows.last()).toContainText(/Admin token.*Secret.*oldest.*another value/);
  await expect(page.locator("body")).not.toContainText(/first-value|second-value/);
});

test("viewers get no history, and developers no audit trail", async ({
  page,
  signIn,
  toolyard: { api },
}) => {
  const { id } = await api.post("mcp-servers", { name: "Files", transport: stdio("x") });
  await signIn("viewer");
  await page.goto(`servers/${id}?tab=history`);
  await expect(ui.tab(page, "Tools")).toHaveAttribute("aria-selected", "true");
  await expect(ui.tab(page, "History")).toBeHidden();
  await signIn("developer");
  await page.goto("activity?tab=audit");
  await expect(page.getByRole("tab")).toHaveText(["Calls", "Deleted"]);
});

test.describe("on a Japanese phone", () => {
  test.use({ locale: "ja-JP", colorScheme: "dark", viewport: { width: 390, height: 844 } });

  test("a diff is stacked, and no screen scrolls sideways", async ({ page, signIn, toolyard }) => {
    const width = () => page.evaluate(() => document.documentElement.scrollWidth);
    const id = await editedScript(toolyard.api);
    await signIn("admin");
    await page.goto(`servers/${id}?tab=history`);
    const source = ui.group(page, "ソース");
    const before = await source.getByText("return a + b + 250;").boundingBox();
    const after = await source.getByText("return a * b + 250;").boundingBox();
    expect([after.x === before.x, after.y > before.y]).toEqual([true, true]);
    expect(await width()).toBeLessThanOrEqual(390);
    await toolyard.api.delete(`mcp-servers/${id}`);
    for (const tab of ["deleted", "audit"]) {
      await page.goto(`activity?tab=${tab}`);
      await expect(page.getByRole("table")).toContainText("Maths");
      expect(await width()).toBeLessThanOrEqual(390);
    }
  });
});
