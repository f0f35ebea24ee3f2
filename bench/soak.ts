// Ten minutes of calls, edits and killed children, and what the backend holds as they go by.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { toolName, upstream } from "../e2e/fixtures/shelves.ts";
import type { Api } from "../e2e/support/api.ts";
import { callTool, withClient } from "../e2e/support/clients.ts";
import { remote, script, secretRef } from "../e2e/support/records.ts";
import { type Report, rounded } from "./report.ts";
import type { Scope } from "./scope.ts";
import { descriptors, newestChild, processesOf, residentMebibytes } from "./usage.ts";

const SECONDS = Number(process.env.SOAK_SECONDS ?? 600);
const SAMPLES = 20;
/** For children that were told to end to have done so. */
const SETTLE_MS = 3000;

/** It starts a process of its own, which must not outlive it. */
const source = (version: number) => `import os, subprocess
_helper = subprocess.Popen(["sleep", "3600"])

def pid() -> int:
    """Version ${version}."""
    return os.getpid()

def helper() -> int:
    """The id of that process."""
    return _helper.pid

def die() -> int:
    """Ends in the middle of a call."""
    os.kill(os.getpid(), 9)
`;

export async function soak(scope: Scope, report: Report): Promise<void> {
  const toolyard = await scope.toolyard();
  const backend = newestChild();
  const { api, url, dataDir } = toolyard;
  const processes = () => processesOf(backend, dataDir);
  const secret = await api.post("secrets", { name: "team", entries: { token: "first value" } });
  const http = remote(await scope.serve(upstream(30)), { "X-Team": secretRef("team/token") });
  const child = (version: number) => script("python", source(version));
  const servers = {
    steady: http,
    rotated: http,
    edited: child(0),
    killed: child(0),
    dying: child(0),
  };
  const ids: Record<string, string> = {};
  for (const [name, transport] of Object.entries(servers)) {
    ids[name] = (await api.post("mcp-servers", { name, transport })).id;
  }
  const { key } = await api.post("api-keys", { name: "soak", endpoints: Object.keys(servers) });
  const at = (slug: string) => `${url}mcp/${slug}`;
  const done = async (slug: string) =>
    assert.equal(await callTool(at(slug), key, toolName(0)), "done");
  const pidAt = async (slug: string, tool = "pid") => {
    const pid = Number(await callTool(at(slug), key, tool));
    assert(processes().includes(pid), `${pid} belongs to this backend`);
    return pid;
  };

  const jobs: ((round: number) => Promise<unknown>)[] = [
    async (round) => {
      await withClient(at("steady"), key, async (client) => {
        assert.equal((await client.listTools()).tools.length, 30);
        for (let n = 0; n < 30; n++)
          assert(!(await client.callTool({ name: toolName(n) })).isError);
      });
      await api.patch(`secrets/${secret.id}`, { entries: { token: `value number ${round}` } });
      await done("rotated");
    },
    async (round) => {
      await api.put(`mcp-servers/${ids.edited}`, { name: "edited", transport: child(round) });
      await pidAt("edited", "helper");
      const { tools } = await api.post("test-runs/tools", { transport: child(round) });
      assert.equal(tools.length, 3);
    },
    async () => {
      const pid = await pidAt("killed");
      process.kill(pid, "SIGKILL");
      while (processes().includes(pid)) await sleep(10);
      await pidAt("dying");
      await assert.rejects(callTool(at("dying"), key, "die"));
      // A server that keeps ending is held back for a while, unless it is saved anew.
      for (const name of ["killed", "dying"]) {
        const transport = child(pid);
        await api.put(`mcp-servers/${ids[name]}`, { name, transport });
      }
    },
    (round) => passThrough(api, `passing-${round}`, http, at),
  ];

  const samples: Record<"memory" | "processes" | "descriptors", number>[] = [];
  let round = 0;
  while (samples.length < SAMPLES) {
    const end = performance.now() + (1000 * SECONDS) / SAMPLES;
    const repeat = async (job: (round: number) => Promise<unknown>) => {
      while (performance.now() < end) await job(++round);
    };
    await Promise.all(jobs.map(repeat));
    const sample = {
      memory: residentMebibytes(backend),
      processes: processes().length,
      descriptors: descriptors(backend),
    };
    samples.push(sample);
    const { memory, ...counts } = sample;
    console.error(`${round} rounds: ${rounded(memory)} MiB`, counts);
  }

  for (const [what, unit] of [
    ["memory", "MiB"],
    ["processes", ""],
    ["descriptors", ""],
  ] as const) {
    // Children that are still ending come on top; a leak raises the least.
    const quarter = (n: number) => {
      const part = samples.slice((n * SAMPLES) / 4, ((n + 1) * SAMPLES) / 4);
      return Math.min(...part.map((sample) => sample[what]));
    };
    const measure = `${SECONDS} s of calls, edits and kills, ${what} in the last quarter`;
    const beside = { name: "the second quarter", value: quarter(1) };
    report({ measure, value: quarter(3), unit, beside, target: { atMost: 1.15 } });
  }
  await toolyard.restart();
  await sleep(SETTLE_MS);
  const measure = "Processes left once that backend has stopped";
  report({ measure, value: processes().length, unit: "", target: { atMost: 0 } });
}

/** Makes a server, a toolset and a key, calls through them, and deletes them. */
async function passThrough(
  api: Api,
  name: string,
  transport: object,
  at: (slug: string) => string,
) {
  const server = await api.post("mcp-servers", { name, transport });
  const tools = [{ serverId: server.id, tool: toolName(0) }];
  const toolset = await api.post("toolsets", { name: `${name}-set`, tools });
  const { id, key } = await api.post("api-keys", { name, endpoints: [toolset.slug] });
  assert.equal(await callTool(at(toolset.slug), key, toolName(0)), "done");
  assert.equal((await api.get(`mcp-servers?q=${name}`)).total, 1);
  await api.delete(`api-keys/${id}`);
  await api.delete(`toolsets/${toolset.id}`);
  await api.delete(`mcp-servers/${server.id}`);
}
