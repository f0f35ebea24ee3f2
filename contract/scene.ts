// What a check works with: the backend, and MCP servers on this machine for it to reach.

import { once } from "node:events";
import http from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { showcase } from "../e2e/fixtures/showcase.ts";
import { close } from "../e2e/support/loopback.ts";
import { remote } from "../e2e/support/records.ts";
import type { Backend, Json } from "./backend.ts";

export interface Check {
  /** A tag of openapi.json. The check runs if that is `minimal` or the backend declares it. */
  feature: string;
  name: string;
  /** It is left out when the backend is on another machine. */
  needsLoopback?: boolean;
  run: (scene: Scene) => Promise<void>;
}

export class Scene {
  readonly backend: Backend;
  readonly features: string[];
  /** Where the official SDK serves `showcase`. */
  url = "";
  /** Where every request gets HTTP 500. */
  brokenUrl = "";
  /** The headers of the last request to either. */
  headers: http.IncomingHttpHeaders = {};
  readonly #upstream: http.Server;

  constructor(backend: Backend, features: string[]) {
    this.backend = backend;
    this.features = ["minimal", ...features];
    const sdk = toNodeHandler(createMcpHandler(() => showcase(undefined)));
    this.#upstream = http.createServer((request, response) =>
      request.url === "/mcp" ? sdk(request, response) : response.writeHead(500).end("Broken."),
    );
    this.#upstream.on("request", ({ headers }) => {
      this.headers = headers;
    });
  }

  async open(host: string): Promise<void> {
    await once(this.#upstream.listen(0, host), "listening");
    const { port } = this.#upstream.address() as AddressInfo;
    const origin = `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
    this.url = `${origin}/mcp`;
    this.brokenUrl = `${origin}/broken`;
  }

  close(): Promise<void> {
    return close(this.#upstream);
  }

  /** A name that no record but this run's can have. */
  named(word: string): string {
    return `${this.backend.mark} ${word}`;
  }

  /** A server to save, which points at `url` unless `more` has a transport. */
  input(word: string, more: object = {}) {
    return { name: this.named(word), transport: remote(this.url), ...more };
  }

  create(word: string, more: object = {}): Promise<Json> {
    return this.backend.call("CreateServer", { body: this.input(word, more) });
  }

  /** A page of this run's servers, with the words that they were named by. */
  async list({ q = "", ...query }: Record<string, string | number | boolean> = {}): Promise<Json> {
    const page = await this.backend.call("ListServers", {
      query: { q: this.named(`${q}`).trim(), ...query },
    });
    // Other people's names stay out of the report.
    const word = ({ name }: Json) =>
      name.startsWith(this.named("")) ? name.slice(this.named("").length) : "(another server)";
    return { ...page, words: page.items.map(word) };
  }
}
