// Runs schemathesis against the real backend. Arguments are passed on to `schemathesis run`.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import net from "node:net";
import path from "node:path";
import { startProvider } from "../../e2e/fixtures/identity-provider.ts";
import { Registry } from "../../e2e/fixtures/registry.ts";
import { Upstreams } from "../../e2e/fixtures/upstreams.ts";
import { HOST, listen } from "../../e2e/support/loopback.ts";
import { root } from "../../e2e/support/programs.ts";
import { Toolyard } from "../../e2e/support/toolyard.ts";

const here = (file: string) => path.join(import.meta.dirname, file);

// Should an address ever get past hooks.py, the request ends at this proxy and fails the run.
const escaped: string[] = [];
const proxy = net.createServer((socket) => {
  socket.on("error", () => {});
  socket.once("data", (request) => {
    escaped.push(request.toString().split("\r")[0] ?? "");
    socket.destroy();
  });
});
const proxyUrl = `http://${HOST}:${await listen(proxy.unref())}`;
const proxies = {
  HTTP_PROXY: proxyUrl,
  HTTPS_PROXY: proxyUrl,
  ALL_PROXY: proxyUrl,
  NO_PROXY: HOST,
};
const inBothCases = Object.entries(proxies).flatMap(([name, value]) => [
  [name, value],
  [name.toLowerCase(), value],
]);

const upstreams = new Upstreams();
const toolyard = new Toolyard();
try {
  const registry = new Registry();
  registry.url = new URL(await upstreams.serve(registry.listener)).origin;
  const upstream = await upstreams.sdk();
  registry.entries = [{ name: "test/one", remotes: [{ type: "streamable-http", url: upstream }] }];
  await toolyard.start("direct", {
    ...Object.fromEntries(inBothCases),
    TOOLYARD_REGISTRY_URL: registry.url,
  });
  const env = {
    ...process.env,
    FUZZ_UPSTREAM: upstream,
    FUZZ_PROVIDER: await startProvider(upstreams, toolyard.url),
    PYTHONHASHSEED: "0",
    PYTHONPATH: import.meta.dirname,
    SCHEMATHESIS_HOOKS: "hooks",
  };
  const args = [
    ...["--constraints", here("requirements.txt"), "schemathesis"],
    ...["--config-file", here("schemathesis.toml"), "run", path.join(root, "openapi.json")],
    ...["--url", `${toolyard.url}api/v1`],
    ...["--header", `Authorization: Bearer ${toolyard.adminToken}`],
    // The coverage phase, which tries every boundary of every field, takes longer than both.
    ...["--phases", "fuzzing,stateful"],
    ...process.argv.slice(2),
  ];
  // It leaves files in its working folder, and this one is deleted afterwards.
  const cwd = path.dirname(toolyard.dataDir);
  const [code] = await once(spawn("uvx", args, { cwd, env, stdio: "inherit" }), "exit");
  assert.deepEqual(escaped, [], "the backend tried to leave this machine");
  assert.doesNotMatch(toolyard.output, /panicked at/);
  process.exitCode = code ?? 1;
} finally {
  await toolyard.dispose();
  await upstreams.dispose();
}
