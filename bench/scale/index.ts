// Times each REST call, page and command on a usual number of records, and on ten times as many.

import assert from "node:assert/strict";
import { cpSync, rmSync } from "node:fs";
import path from "node:path";
import { programs } from "../../e2e/support/programs.ts";
import { newPage, signIn, timeToOpen } from "../page.ts";
import type { Report } from "../report.ts";
import { median, timed } from "../sample.ts";
import { execute, type Scope } from "../scope.ts";
import { CALLS, type Call, type Growth } from "./calls.ts";
import { PAGES } from "./pages.ts";
import { fill, type Site, site } from "./site.ts";

const USUAL = 100;
const ROUNDS = 3;
/** With room for noise. A job that grew with the square would take a hundred times as long. */
const RATIOS: Record<Growth, number> = { flat: 3, linear: 15 };

/** Each runs on a copy of the site's data folder, and prints something like this. */
const COMMANDS: [args: string, growth: Growth, printed: RegExp][] = [
  ["backup backup.jsonl --replace", "linear", /Backed up \d{5,} rows/],
  ["restore backup.jsonl --data-dir restored", "linear", /Restored \d{5,} rows/],
  ["reset-password users-0", "flat", /New password/],
  ["doctor", "linear", /No faults/],
  ["rotate-key", "linear", /key/],
];

/** Something to time: its name, how it may grow, and one run of it. */
type Job = [measure: string, growth: Growth, time: () => Promise<number>];

export async function scale(scope: Scope, report: Report): Promise<void> {
  const [usual, large] = [await site(scope, USUAL), await site(scope, 10 * USUAL)];
  for (const jobsOf of [calls, pages, commands]) {
    const jobs = await jobsOf(scope, large);
    const [small, big] = await sideBySide(await jobsOf(scope, usual), jobs);
    for (const [index, [measure, growth]] of jobs.entries()) {
      const beside = { name: "a tenth of the records", value: small(index) };
      const target = { atMost: RATIOS[growth] };
      report({ measure, value: big(index), unit: "ms", beside, target });
    }
  }
}

/** The same calls on the large site, on PostgreSQL beside SQLite. */
export async function scaleOnPostgres(scope: Scope, report: Report): Promise<void> {
  const [stays, moves] = [await site(scope, 10 * USUAL), await site(scope, 10 * USUAL)];
  await scope.moveToPostgres(moves.toolyard);
  const jobs = await calls(scope, moves);
  const [sqlite, postgres] = await sideBySide(await calls(scope, stays), jobs);
  for (const [index, [call]] of jobs.entries()) {
    const beside = { name: "SQLite", value: sqlite(index) };
    report({ measure: `PostgreSQL, ${call}`, value: postgres(index), unit: "ms", beside });
  }
}

/** Gives each side's median time for a job, by the job's index. */
async function sideBySide(left: Job[], right: Job[]) {
  const [leftTimes, rightTimes]: [number[][], number[][]] = [[], []];
  for (let round = 0; round <= ROUNDS; round++) {
    leftTimes.push(await inTurn(left));
    rightTimes.push(await inTurn(right));
  }
  const of = (rounds: number[][]) => (index: number) =>
    median(rounds.slice(1).map((times) => times[index] ?? 0));
  return [of(leftTimes), of(rightTimes)] as const;
}

async function inTurn(jobs: Job[]): Promise<number[]> {
  const times = [];
  for (const [measure, , time] of jobs) {
    times.push(await time().catch((cause) => Promise.reject(new Error(measure, { cause }))));
  }
  return times;
}

async function calls(_: Scope, site: Site): Promise<Job[]> {
  return CALLS.map((call) => [`\`${call[0]}\``, call[1], () => timeCall(site, call)]);
}

async function timeCall(site: Site, [call, , check, body]: Call): Promise<number> {
  const [method = "", address = ""] = fill(call, site).split(" ");
  const input = body?.(site);
  const start = performance.now();
  const response = await site.toolyard.api.send(method, address, input);
  const text = await response.text();
  const time = performance.now() - start;
  const reply = text === "" ? undefined : JSON.parse(text);
  assert(response.ok && check(reply, site), text.slice(0, 500));
  if (response.status === 201) site.ids.new = reply.id;
  if (reply?.base) site.ids.base = String(reply.base);
  if (reply?.created)
    site.ids.created = reply.created.map(({ id }: { id: string }) => id).join(" ");
  return time;
}

async function pages(scope: Scope, site: Site): Promise<Job[]> {
  const browser = await scope.browser();
  const page = await newPage(browser, await signIn(browser, site.toolyard, "admin"));
  return PAGES.map(([address, growth, sight]) => [
    `Page \`${address}\``,
    growth,
    () => timeToOpen(page, site.toolyard.url + fill(address, site), sight),
  ]);
}

async function commands(scope: Scope, site: Site): Promise<Job[]> {
  const cwd = scope.folder();
  const env = {
    PATH: process.env.PATH,
    TOOLYARD_DATA_DIR: path.join(cwd, "data"),
    TOOLYARD_LISTEN: new URL(site.toolyard.url).host,
  };
  cpSync(site.toolyard.dataDir, env.TOOLYARD_DATA_DIR, { recursive: true });
  const run = async (args: string, printed: RegExp) => {
    const { stdout } = await execute(programs.toolyard, args.split(" "), { cwd, env });
    assert.match(stdout, printed);
  };
  return COMMANDS.map(([args, growth, printed]) => [
    `\`toolyard ${args}\``,
    growth,
    () => {
      rmSync(path.join(cwd, "restored"), { recursive: true, force: true });
      return timed(() => run(args, printed));
    },
  ]);
}
