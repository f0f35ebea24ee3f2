// Language, theme, and a narrow screen.

import * as ui from "./support/console.ts";
import { remote, secretRef, stdio } from "./support/records.ts";
import { checkAccessibility, expect, test } from "./support/test.ts";

const isDark = (page) =>
  page.evaluate(() => {
    const [red] = getComputedStyle(document.body).color.match(/\d+/g);
    return Number(red) > 128;
  });

test("theme and language follow the browser until they are chosen, and are then kept", async ({
  page,
  signIn,
}) => {
  await signIn("developer");
  await page.goto("settings");
  await expect(ui.radio(page, "Follow the system")).toBeChecked();
  expect(await isDark(page)).toBe(false);
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await isDark(page)).toBe(true);
  await ui.radio(page, "Light").check();
  expect(await isDark(page)).toBe(false);
  await page.emulateMedia({ colorScheme: "light" });
  await ui.radio(page, "Dark").check();

  await ui.radio(page, "日本語").click();
  await expect(ui.heading(page)).toHaveText("設定");
  await expect(page.locator("html")).toHaveAttribute("lang", "ja");
  await expect(ui.radio(page, "ダーク")).toBeChecked();
  expect(await isDark(page)).toBe(true);
});

test.describe("on a Japanese phone", () => {
  test.use({ locale: "ja-JP", colorScheme: "dark", viewport: { width: 390, height: 844 } });

  test("every screen is in Japanese and none scrolls sideways", async ({
    page,
    signIn,
    toolyard: { api, url },
    upstreams,
  }) => {
    async function expectFits(title) {
      await expect(ui.heading(page)).toHaveText(title);
      const width = await page.evaluate(() => document.documentElement.scrollWidth);
      expect.soft(width, `the width of ${page.url()}`).toBeLessThanOrEqual(390);
    }
    const long = "unbroken".repeat(7);
    const name = `日本語 サーバー ${long}`;
    await api.post("secrets", { name: long, entries: { [long]: "value" } });
    const transport = remote(`${await upstreams.sdk()}/${long}`, {
      Key: secretRef(`${long}/${long}`),
    });
    await api.post("mcp-servers", { name, description: long, tags: ["本番"], transport });
    const failing = await api.post("mcp-servers", { name: "異常", transport: stdio(long, [long]) });
    await page.goto("./");
    await expectFits("最初の管理者を作成");

    await signIn("admin");
    await page.reload();
    await expect(ui.row(page, name)).toContainText("未確認");
    await expectFits("MCP サーバー");
    await ui.link(page, name).click();
    await ui.pick(page, "headers");
    await expect(await ui.run(page)).toContainText("完了");
    await expectFits(name);
    await checkAccessibility(page);
    await ui.tab(page, "概要").click();
    await expect(ui.fact(page, "タグ")).toHaveText("本番");
    await expectFits(name);

    await ui.link(page, "シークレット").click();
    await expect(ui.row(page, long)).toBeVisible();
    await expectFits("シークレット");
    await ui.link(page, "設定").click();
    for (const [tab, text] of [
      ["アカウント", "Bearer トークン"],
      ["ユーザー", "admin"],
      ["システム", "隔離"],
    ]) {
      await ui.tab(page, tab).click();
      await expect(page.getByRole("tabpanel")).toContainText(text);
      await expectFits("設定");
    }

    await api.send("POST", `mcp-servers/${failing.id}/tools/call`, { tool: "any" });
    await fetch(`${url}mcp/${failing.slug}`, { method: "POST" });
    await ui.link(page, "アクティビティ").click();
    await expect(page.getByRole("table")).toContainText("コマンドが見つかりません");
    await expect(page.getByRole("table")).toContainText("API キーが必要です");
    await expectFits("アクティビティ");

    await page.goto(`servers/${failing.id}/edit`);
    await ui.loadTools(page);
    await expect(page.getByRole("alert")).toContainText(`コマンド ${long} が見つかりません`);
    await expect(page.getByRole("alert")).not.toContainText("was not found");
    await expectFits("編集");
    const variables = await ui.group(page, "環境変数").boundingBox();
    expect((await ui.testRun(page).boundingBox()).y).toBeGreaterThan(variables.y);
    await ui.radio(page, "スクリプト").check();
    await ui.loadTools(page);
    await ui.field(page, "引数").fill("[]");
    await ui.button(page, "実行").click();
    await ui.expectFieldError(ui.field(page, "引数"), /JSON オブジェクトである必要があります/);
    await expect(await ui.run(page, { name: "世界" })).toContainText("Hello, 世界.");
    await ui.field(page, "名前").fill("");
    await ui.button(page, "保存").click();
    await ui.expectFieldError(ui.field(page, "名前"), /必須項目です/);
    await expectFits("編集");
  });
});
