// MCP callers of both eras, each calling the `echo` tool as fast as it is answered.

const MODERN = "2026-07-28";
const LEGACY = "2025-11-25";

export interface Failure {
  /** As `performance.now()` gives it. */
  beganAt: number;
  reason: string;
}

export class Caller {
  answered = 0;
  /** The ids of the sessions that it has had. A modern caller has none. */
  readonly sessions: string[] = [];
  readonly failures: Failure[] = [];
  readonly #url: string;
  readonly #key: string;
  readonly #isLegacy: boolean;
  readonly #running: Promise<void>;
  #session: string | undefined;
  #isStopping = false;

  constructor(url: string, key: string, era: "modern" | "legacy") {
    this.#url = url;
    this.#key = key;
    this.#isLegacy = era === "legacy";
    this.#running = this.#run();
  }

  stop(): Promise<void> {
    this.#isStopping = true;
    return this.#running;
  }

  async #run(): Promise<void> {
    while (!this.#isStopping) {
      const beganAt = performance.now();
      const step = this.#isLegacy && !this.#session ? this.#initialize() : this.#call();
      await step.catch((error) => this.failures.push({ beganAt, reason: String(error) }));
    }
  }

  async #initialize(): Promise<void> {
    const clientInfo = { name: "load", version: "1.0.0" };
    const params = { protocolVersion: LEGACY, capabilities: {}, clientInfo };
    const response = await this.#post("initialize", params, {});
    const text = await response.text();
    this.#session = response.headers.get("mcp-session-id") ?? undefined;
    if (!this.#session) throw new Error(`${response.status} ${text}`);
    this.sessions.push(this.#session);
  }

  async #call(): Promise<void> {
    const note = crypto.randomUUID();
    const params = { name: "echo", arguments: { note } };
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": MODERN,
      "io.modelcontextprotocol/clientCapabilities": {},
    };
    const modern = {
      "mcp-protocol-version": MODERN,
      "mcp-method": "tools/call",
      "mcp-name": "echo",
    };
    const response = await (this.#session
      ? this.#post("tools/call", params, { "mcp-session-id": this.#session })
      : this.#post("tools/call", { ...params, _meta }, modern));
    const text = await response.text();
    // The protocol has a client begin again when its session is not found.
    if (this.#session && response.status === 404) this.#session = undefined;
    else if (response.ok && text.includes(note)) this.answered += 1;
    else throw new Error(`${response.status} ${text}`);
  }

  #post(method: string, params: object, headers: Record<string, string>): Promise<Response> {
    return fetch(this.#url, {
      method: "POST",
      headers: {
        accept: "application/json, text/event-stream",
        authorization: `Bearer ${this.#key}`,
        "content-type": "application/json",
        ...headers,
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
  }
}
