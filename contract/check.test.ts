// The contract check passes right backends, fails wrong ones, and leaves each as it found it.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { getRequestListener } from "@hono/node-server";
import { Registry } from "../e2e/fixtures/registry.ts";
import { Upstreams } from "../e2e/fixtures/upstreams.ts";
import { Api } from "../e2e/support/api.ts";
import { ExampleBackend } from "../e2e/support/example-backend.ts";
import { root } from "../e2e/support/programs.ts";
import { remote } from "../e2e/support/records.ts";
import { Toolyard } from "../e2e/support/toolyard.ts";
import { backend } from "../examples/backend/app.ts";
import { check } from "./run.ts";

function command(url, token = "") {
  const options = { cwd: root, env: { ...process.env, TOOLYARD_TOKEN: token } };
  return new Promise((resolve) =>
    execFile("npm", ["run", "--silent", "contract", "--", url], options, (error, out, err) =>
      resolve({ code: error?.code ?? 0, output: out + err }),
    ),
  );
}

/** A server that was there before. It is switched off, so nothing contacts it. */
async function addBystander(api) {
  const transport = remote(await new Upstreams().closedPort());
  return api.post("mcp-servers", { name: "Bystander", enabled: false, transport });
}

test("Toolyard passes, and holds afterwards what it held before", async (t) => {
  const toolyard = new Toolyard();
  t.after(() => toolyard.dispose());
  const [upstreams, registry] = [new Upstreams(), new Registry()];
  t.after(() => upstreams.dispose());
  registry.url = new URL(await upstreams.serve(registry.listener)).origin;
  const remotes = [{ type: "streamable-http", url: await upstreams.closedPort() }];
  registry.entries = [{ name: "test/one", remotes }];
  await toolyard.start("direct", { TOOLYARD_REGISTRY_URL: registry.url });
  const { api, url, adminToken } = toolyard;
  await addBystander(api);
  const lists = ["mcp-servers", "secrets", "api-keys", "toolsets", "agents", "users"];
  const holdings = () => Promise.all(lists.map(async (path) => (await api.get(path)).items));
  const before = await holdings();

  const { code, output } = await command(`${url}api/v1`, adminToken);
  assert.equal(code, 0, output);
  assert.doesNotMatch(output, /oidc-provider/);
  const checked = new Set(output.match(/(?<=^ok +)\w+/gm));
  assert.deepEqual(checked, new Set(["minimal", ...(await api.get("capabilities")).features]));
  assert.deepEqual(await holdings(), before);

  const withoutToken = await command(`${url}api/v1/`);
  assert.equal(withoutToken.code, 2);
  assert.match(withoutToken.output, /answers 401. Set TOOLYARD_TOKEN/);
  const consoleAddress = await command(url, adminToken);
  assert.equal(consoleAddress.code, 2);
  assert.match(consoleAddress.output, /ends in \/api\/v1/);
});

test("the example passes, and is asked for no feature", async (t) => {
  const example = new ExampleBackend();
  t.after(() => example.dispose());
  await example.start();
  const { code, output } = await command(`${example.url}api/v1`);
  assert.equal(code, 0, output);
  assert.deepEqual(new Set(output.match(/(?<=^ok +)\w+/gm)), new Set(["minimal"]));
});

/** The example, with a fault put into its requests or answers. Gives the console's address. */
async function wrongBackend(t, { query, input, reply, status = {} }) {
  const right = backend(root);
  const upstreams = new Upstreams();
  t.after(() => upstreams.dispose());
  const changed = (text, change) => {
    const value = change && text.endsWith("}") ? JSON.parse(text) : undefined;
    if (value) change(value);
    return value ? JSON.stringify(value) : text || undefined;
  };
  const listener = async (request) => {
    const url = new URL(request.url);
    query?.(url.searchParams);
    const body = changed(await request.text(), input);
    const answer = await right.request(url, { method: request.method, body });
    return new Response(changed(await answer.text(), reply), {
      status: status[answer.status] ?? answer.status,
      headers: answer.headers,
    });
  };
  const served = getRequestListener(listener, { overrideGlobalObjects: false });
  return new URL("/", await upstreams.serve(served)).href;
}

const FAULTS = [
  ["answers a create with 200", { status: { 201: 200 } }, /expected 201, got 200/],
  ["answers invalid input with 400", { status: { 422: 400 } }, /expected 422, got 400/],
  ["overwrites a newer save", { input: (it) => delete it.revision }, /expected 409, got 200/],
  ["accepts unknown fields", { input: (it) => delete it.colour }, /expected 422, got 201/],
  ["drops headers", { input: (it) => delete it.transport?.headers }, /expected "yard"/],
  ["ignores the search", { query: (it) => it.delete("q") }, /search for "MAPS".*another server/],
  ["ignores the cursor", { query: (it) => it.delete("cursor") }, /second page: expected \["c"/],
  ["leaves out a field", { reply: (it) => delete it.createdAt }, /required property 'createdAt'/],
  ["counts in text", { reply: (it) => Object.assign(it, { total: "1" }) }, /total must be integer/],
  [
    "declares a feature that it lacks",
    { reply: (it) => it.features?.push("bulk") },
    /POST mcp-servers\/bulk: expected 200, got 404/,
  ],
  [
    "declares a registry and accounts that it lacks",
    { reply: (it) => it.features?.push("registry", "upstream_accounts") },
    /GET registry\/servers.*got 404.*POST upstream-account: expected 200, got 404/s,
  ],
];

for (const [what, fault, message] of FAULTS) {
  test(`a backend that ${what} fails, and keeps only its own server`, async (t) => {
    const url = await wrongBackend(t, fault);
    const api = new Api(url, "");
    await addBystander(api);
    const before = await api.get("mcp-servers");
    const outcomes = await Array.fromAsync(
      check({ base: new URL("api/v1", url), token: "", host: "127.0.0.1" }),
    );
    assert.match(outcomes.flatMap(({ faults }) => faults).join("\n"), message);
    assert.deepEqual(await api.get("mcp-servers"), before);
  });
}

test("a failed check is named with its cause, and the command ends with 1", async (t) => {
  const url = await wrongBackend(t, { input: (it) => delete it.revision });
  const { code, output } = await command(`${url}api/v1`);
  assert.equal(code, 1);
  assert.match(output, /^FAIL +minimal: a save with a stale revision.*\n +PUT mcp-servers\//m);
  assert.match(output, /\d+ passed, 2 failed/);
});
