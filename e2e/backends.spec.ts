// The console across a restart, under a sub-path, and on someone else's backend.

import * as ui from "./support/console.ts";
import { remote, secretRef } from "./support/records.ts";
import { expect, test } from "./support/test.ts";

test("nothing is lost when the backend is killed and started again", async ({
  page,
  guard,
  signIn,
  toolyard,
  upstreams,
}) => {
  await toolyard.api.post("secrets", { name: "crm", entries: { team: "yard" } });
  const transport = remote(await upstreams.sdk(), {
    "X-Team": secretRef("crm/team"),
    "X-Row": "7",
  });
  const { id } = await toolyard.api.post("mcp-servers", { name: "Lasting", transport });
  await toolyard.api.get(`mcp-servers/${id}/tools`);
  const before = await toolyard.api.get(`mcp-servers/${id}`);
  await signIn("developer");
  await page.goto(`servers/${id}/edit`);
  await ui.field(page, "Description").fill("Typed before the restart");

  guard.allowOutage();
  await toolyard.restart({ signal: "SIGKILL" });
  expect(await toolyard.api.get(`mcp-servers/${id}`)).toEqual(before);
  await ui.save(page);
  await page.reload();
  await expect(page.getByText("Typed before the restart")).toBeVisible();
  await ui.pick(page, "headers");
  await expect(await ui.run(page)).toContainText('"x-team": "yard"');
  await expect(ui.output(page)).toContainText('"x-row": "7"');
});

for (const deployment of ["nginx-proxy", "nginx-static"] as const) {
  test.describe(deployment, () => {
    test.use({ deployment });

    test("a server is registered and called under /tools/mcp/", async ({
      page,
      signIn,
      toolyard,
      upstreams,
    }) => {
      await signIn("developer");
      await page.goto("./");
      await ui.link(page, "New server").click();
      await ui.field(page, "Name").fill("Behind nginx");
      await ui.field(page, "URL").fill(await upstreams.sdk());
      const id = await ui.save(page);
      expect(new URL(page.url()).pathname).toBe(`/tools/mcp/servers/${id}`);
      await page.reload();
      await ui.pick(page, "add");
      await expect(ui.group(await ui.run(page, { a: 40, b: 2 }), "Text")).toHaveText("42");
      await page.goBack();
      await page.getByRole("searchbox").fill("book");
      await expect(ui.row(page, "Behind nginx")).toContainText("book_trip");
      await expect(page).toHaveURL(`${toolyard.url}servers?q=book`);
    });
  });
}

// The tests tagged `@core` show what works there. The guard fails on any call that it lacks.
test.describe("the example backend", () => {
  test.use({ backend: "example" });

  test("the console asks for no sign-in, and shows only what is supported", async ({
    page,
    upstreams,
  }) => {
    await page.goto("./");
    await ui.link(page, "New server").click();
    const sidebar = page.getByRole("navigation", { name: "Main" });
    await expect(sidebar.getByRole("link")).toHaveText(["MCP Servers", "Settings"]);
    await expect(ui.button(page, "Sign out").or(ui.radio(page, /stdio|Script/))).toHaveCount(0);
    await ui.field(page, "Name").fill("Plain");
    await ui.field(page, "URL").fill(await upstreams.sdk());
    await ui.save(page);
    await expect(page.getByRole("tab")).toHaveText(["Tools", "Overview"]);
    await ui.tab(page, "Overview").click();

    await ui.link(sidebar, "Settings").click();
    await expect(ui.heading(page)).toHaveText("Settings");
    await ui.link(sidebar, "MCP Servers").click();
    await expect(ui.row(page, "Plain")).toBeVisible();
    await expect(page.getByRole("checkbox").or(page.getByRole("combobox"))).toHaveCount(0);
    await expect(ui.link(page, /Import|registry/)).toHaveCount(0);
  });
});
