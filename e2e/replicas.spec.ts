// Two replicas on PostgreSQL, behind nginx with deploy/nginx-replicas.conf.

import { callTool, greetingStatus } from "./support/clients.ts";
import * as ui from "./support/console.ts";
import { Caller } from "./support/load.ts";
import { remote, script, secretRef } from "./support/records.ts";
import { expect, PASSWORD, test } from "./support/test.ts";

test.use({ deployment: "nginx-replicas" });

const PATIENT = { timeout: 120_000 };

test("the main flows go on, in one session, whichever replica is up", async ({
  page,
  toolyard,
  upstreams,
  guard,
}) => {
  guard.allowOutage();
  const link = await toolyard.setupLink();
  await toolyard.stopReplica("a");
  await page.goto(link);
  await ui.field(page, "Username").fill("first");
  await ui.field(page, "Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await ui.link(page, "New server").click();
  await ui.field(page, "Name").fill("Showcase");
  await ui.field(page, "URL").fill(await upstreams.sdk());
  await ui.loadTools(page);
  await expect(await ui.run(page, { a: 40, b: 2 })).toContainText("42");

  // The form that replica b has tested is saved by replica a.
  await toolyard.startReplica("a");
  await toolyard.stopReplica("b", "SIGKILL");
  await expect.poll(async () => (await fetch(`${toolyard.url}healthz`)).status).toBe(200);
  const id = await ui.save(page);
  await ui.pick(page, "add");
  await expect(ui.group(await ui.run(page, { a: 1, b: 2 }), "Text")).toHaveText("3");

  await toolyard.startReplica("b");
  await ui.button(page, "Connect").click();
  const connect = ui.dialog(page, "Connect a client");
  await ui.button(connect, "Create key").click();
  const key = await connect.locator("code.shown-once").innerText();
  const url = `${toolyard.url}mcp/showcase`;
  expect(await callTool(url, key, "add", { a: 2, b: 3 })).toBe("5");
  await expect(connect).toContainText("The first call has arrived");

  await page.goto(`servers/${id}/edit`);
  await ui.field(page, "Name").fill("Renamed");
  await ui.save(page);
  await page.goto("servers");
  await expect(ui.row(page, "Renamed")).toContainText("Healthy");

  await toolyard.api.post("secrets", { name: "word", entries: { key: "first" } });
  const source = 'import os\ndef length(): return len(os.environ["WORD"])';
  const transport = { ...script("python", source), env: { WORD: secretRef("word/key") } };
  const saved = await toolyard.api.post("mcp-servers", { name: "Script", transport });
  await page.goto(`servers/${saved.id}`);
  await ui.pick(page, "length");
  await expect(ui.group(await ui.run(page), "Text")).toHaveText("5");

  const [made] = (await toolyard.api.get("api-keys")).items;
  await toolyard.api.delete(`api-keys/${made.id}`);
  await expect.poll(() => greetingStatus(url, key)).toBe(401);
});

/** Callers of both eras, with keys that nginx sends to each of the replicas. */
async function startCallers(toolyard, upstreams) {
  await toolyard.api.post("mcp-servers", {
    name: "Echo",
    transport: remote(await upstreams.echo()),
  });
  const url = `${toolyard.url}mcp/echo`;
  const callers = [];
  const countAt = (name) => callers.filter(({ sessions }) => sessions[0]?.startsWith(name)).length;
  while (countAt("a.") < 2 || countAt("b.") < 2) {
    const { key } = await toolyard.api.post("api-keys", { name: "Load", endpoints: ["echo"] });
    const legacy = new Caller(url, key, "legacy");
    callers.push(legacy, new Caller(url, key, "modern"));
    await expect.poll(() => legacy.sessions.length).toBe(1);
  }
  return callers;
}

/** Waits until every caller has had this many more answers. */
async function progress(callers, calls) {
  const before = callers.map((caller) => caller.answered);
  const least = () => Math.min(...callers.map((caller, at) => caller.answered - before[at]));
  await expect.poll(least, PATIENT).toBeGreaterThanOrEqual(calls);
}

const failures = (callers) => callers.flatMap((caller) => caller.failures);

test("under load, a killed replica loses only its calls in flight", async ({
  toolyard,
  upstreams,
}) => {
  const callers = await startCallers(toolyard, upstreams);
  try {
    await progress(callers, 100);
    expect(failures(callers)).toEqual([]);
    expect(Math.max(...callers.map(({ sessions }) => sessions.length))).toBe(1);

    await toolyard.stopReplica("a", "SIGKILL");
    const deadAt = performance.now();
    await progress(callers, 50);
    await toolyard.startReplica("a");
    await progress(callers, 50);
    expect(failures(callers).filter(({ beganAt }) => beganAt > deadAt)).toEqual([]);
    for (const { sessions, failures } of callers.filter(({ sessions }) => sessions.length > 0)) {
      // A session that has moved stays where it is, though its caller's replica is back.
      const hasMoved = sessions[0].startsWith("a.");
      expect(sessions.map((id) => id[0])).toEqual(hasMoved ? ["a", "b"] : ["b"]);
      if (!hasMoved) expect(failures).toEqual([]);
    }
  } finally {
    await Promise.all(callers.map((caller) => caller.stop()));
  }
});

test("under load, both replicas recover from a restart of the database", async ({
  page,
  signIn,
  toolyard,
  upstreams,
}) => {
  await signIn("developer");
  const callers = await startCallers(toolyard, upstreams);
  try {
    await progress(callers, 20);
    await toolyard.postgres.stop();
    await expect
      .poll(() => callers.every(({ failures }) => failures.length > 0), PATIENT)
      .toBe(true);
    await toolyard.postgres.resume();
    await progress(callers, 1);
    const backAt = performance.now();
    await progress(callers, 50);
    for (const { beganAt, reason } of failures(callers)) {
      expect(beganAt).toBeLessThan(backAt);
      expect(reason).toContain("503");
    }
    expect(Math.max(...callers.map(({ sessions }) => sessions.length))).toBe(1);
  } finally {
    await Promise.all(callers.map((caller) => caller.stop()));
  }
  await page.goto("servers");
  await expect(ui.row(page, "Echo")).toBeVisible();
  await toolyard.api.post("secrets", { name: "later", entries: { key: "value" } });
  expect(toolyard.output).not.toContain(new URL(toolyard.postgres.url).password);
});
