// A throwaway PostgreSQL, started by the script that the Rust tests use too.

import { type ChildProcessByStdio, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { unusedPort } from "./loopback.ts";
import { postgresScript } from "./programs.ts";

export class Postgres {
  /** The address of an empty database. */
  url = "";
  readonly #script: ChildProcessByStdio<Writable, Readable, null>;
  readonly #answers: AsyncIterator<string>;
  readonly #ended: Promise<unknown>;

  private constructor(port: number) {
    this.#script = spawn("sh", [postgresScript, `${port}`], { stdio: ["pipe", "pipe", "inherit"] });
    this.#answers = createInterface(this.#script.stdout)[Symbol.asyncIterator]();
    this.#ended = once(this.#script, "exit");
  }

  static async start(): Promise<Postgres> {
    const postgres = new Postgres(await unusedPort());
    postgres.url = `${await postgres.#answer("ready")}/postgres`;
    return postgres;
  }

  stop = (): Promise<void> => this.#tell("stop");
  resume = (): Promise<void> => this.#tell("start");

  async dispose(): Promise<void> {
    this.#script.stdin.end();
    await this.#ended;
  }

  async #tell(command: string): Promise<void> {
    this.#script.stdin.write(`${command}\n`);
    await this.#answer("done");
  }

  async #answer(word: string): Promise<string> {
    const line: string = (await this.#answers.next()).value ?? "";
    if (!line.startsWith(word)) throw new Error("PostgreSQL failed; stderr has the cause.");
    return line.slice(word.length).trim();
  }
}
