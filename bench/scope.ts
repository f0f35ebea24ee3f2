// Starts what a benchmark needs, and ends all of it when that benchmark is over.

import assert from "node:assert/strict";
import { execFile, type SpawnOptions } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import type { RequestListener } from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { type Browser, chromium } from "@playwright/test";
import { Upstreams } from "../e2e/fixtures/upstreams.ts";
import { Child } from "../e2e/support/child.ts";
import { Postgres } from "../e2e/support/postgres.ts";
import { programs } from "../e2e/support/programs.ts";
import { type Settings, Toolyard } from "../e2e/support/toolyard.ts";
import config from "../playwright.config.ts";

/** The program in crates/bench. */
export const HELPER = path.join(path.dirname(programs.toolyard), "toolyard-bench");

export const execute = promisify(execFile);

/** A program of a peer that `cargo xtask bench` has installed. */
export function peer(name: string, program: string): string {
  const folder = process.env[`PEER_${name}`];
  assert(folder, `PEER_${name} is not set: run this as \`cargo xtask bench\`.`);
  return path.join(folder, program);
}

export async function seed(dataDir: string, servers: number): Promise<void> {
  await execute(HELPER, ["seed", dataDir, String(servers)]);
}

export class Scope {
  readonly #endings: (() => unknown)[] = [];

  static async run<T>(work: (scope: Scope) => Promise<T>): Promise<T> {
    const scope = new Scope();
    try {
      return await work(scope);
    } finally {
      for (const end of scope.#endings.toReversed()) {
        await Promise.resolve().then(end).catch(console.error);
      }
    }
  }

  /** A backend that holds this many servers, named `sample-0` and upwards. */
  async toolyard(servers = 0, settings: Settings = {}): Promise<Toolyard> {
    const toolyard = new Toolyard();
    this.#endings.push(() => toolyard.dispose());
    if (servers > 0) await seed(toolyard.dataDir, servers);
    await toolyard.start("direct", settings);
    return toolyard;
  }

  /** Restores a backup of its database into a new PostgreSQL, and restarts it on that. */
  async moveToPostgres(toolyard: Toolyard): Promise<void> {
    toolyard.postgres = await Postgres.start();
    const file = path.join(this.folder(), "backup.jsonl");
    const settings = { TOOLYARD_DATABASE_URL: toolyard.postgres.url };
    const env = { TOOLYARD_DATA_DIR: toolyard.dataDir };
    await toolyard.stopReplica("a");
    await execute(programs.toolyard, ["backup", file], { env });
    await execute(programs.toolyard, ["restore", file], { env: { ...env, ...settings } });
    await toolyard.restart({ settings });
  }

  /** The browser tests' Chromium, which reaches nothing but 127.0.0.1. */
  async browser(): Promise<Browser> {
    const browser = await chromium.launch(config.use?.launchOptions);
    this.#endings.push(() => browser.close());
    return browser;
  }

  /** Gives the URL of a new server on 127.0.0.1. */
  serve(listener: RequestListener): Promise<string> {
    const upstreams = new Upstreams();
    this.#endings.push(() => upstreams.dispose());
    return upstreams.serve(listener);
  }

  child(program: string, args: string[], options: SpawnOptions = {}): Child {
    const child = new Child(program, args, options);
    this.#endings.push(() => child.stop());
    return child;
  }

  /** Starts a peer in an empty home, with none of the user's settings. */
  peer(program: string, args: string[], settings: Settings): Child {
    const home = this.folder();
    const env = { PATH: `${process.env.PATH}:/usr/sbin`, HOME: home, TMPDIR: home, ...settings };
    return this.child(program, args, { cwd: home, env });
  }

  folder(): string {
    const folder = mkdtempSync(path.join(tmpdir(), "toolyard-bench-"));
    this.#endings.push(() => rmSync(folder, { recursive: true, force: true }));
    return folder;
  }
}
