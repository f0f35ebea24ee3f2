// Calls the backend under test, holds each answer to openapi.json, and undoes what was created.

import { answerSchemas, misfit, type Operation, operation, operations } from "./document.ts";
import { Breach, excerpt, expectEqual, expectThat } from "./expect.ts";

// biome-ignore lint/suspicious/noExplicitAny: an answer is read only once it fits its schema.
export type Json = any;

export const NDJSON = "application/x-ndjson";
const ANSWER_SECONDS = 60;

export interface Call {
  id?: string;
  query?: Record<string, string | number | boolean>;
  /** Text is sent as it is, and anything else as JSON. */
  body?: unknown;
  accept?: string;
  /** Replaces the bearer token; an empty one sends none. */
  token?: string;
}

export interface Answer {
  /** The request, as in `GET mcp-servers`. */
  asked: string;
  status: number;
  type: string;
  text: string;
}

export class Backend {
  /** In the name of every record that this run creates. It deletes no record without it. */
  readonly mark = `contract${crypto.randomUUID().slice(0, 8)}`;
  readonly #base: string;
  readonly #token: string;
  readonly #created: [Operation, string][] = [];

  constructor(base: URL, token: string) {
    this.#base = base.href.replace(/\/+$/, "");
    this.#token = token;
  }

  /** Makes a call that must succeed, and gives its reply. */
  async call(name: string, call: Call = {}): Promise<Json> {
    return this.accept(name, await this.send(name, call));
  }

  /** The reply in an answer that must be the operation's success. */
  accept(name: string, answer: Answer): Json {
    const called = operation(name);
    const success = Object.keys(called.responses).find((status) => status.startsWith("2"));
    return read(called, answer, Number(success));
  }

  /** Makes a call that must be refused, and gives the problem. */
  async refuse(name: string, call: Call, status: number, code: string): Promise<Json> {
    return this.problem(name, await this.send(name, call), status, code);
  }

  /** The problem in an answer that must be this refusal. */
  problem(name: string, answer: Answer, status: number, code: string): Json {
    const problem = read(operation(name), answer, status);
    expectEqual(problem.code, code, `\`code\` from ${answer.asked}`);
    return problem;
  }

  /** Makes a call that must be refused because of one field. */
  async refuseField(name: string, call: Call, field: string, code: string): Promise<void> {
    const { errors = [] } = await (code === "taken"
      ? this.refuse(name, call, 409, "already_exists")
      : this.refuse(name, call, 422, "invalid_input"));
    const found = errors.map((error: Json) => `${error.field}: ${error.code}`);
    expectEqual(found, [`${field}: ${code}`], `\`errors\` from ${name}`);
  }

  async send(name: string, call: Call = {}): Promise<Answer> {
    const { id = "", query = {}, body, accept = "application/json", token = this.#token } = call;
    const called = operation(name);
    const method = called.method.toUpperCase();
    const search = new URLSearchParams(Object.entries(query).map(([key, v]) => [key, `${v}`]));
    const path = called.path.replace("{id}", encodeURIComponent(id));
    const target = search.size > 0 ? `${path}?${search}` : path;
    const asked = `${method} ${target.slice(1)}`;
    const headers = new Headers({ accept });
    if (token) headers.set("authorization", `Bearer ${token}`);
    if (body !== undefined) headers.set("content-type", "application/json");
    try {
      const response = await fetch(this.#base + target, {
        method,
        headers,
        body: typeof body === "string" ? body : JSON.stringify(body),
        redirect: "manual",
        signal: AbortSignal.timeout(ANSWER_SECONDS * 1000),
      });
      const type = response.headers.get("content-type")?.split(";")[0]?.trim().toLowerCase() ?? "";
      const text = await response.text();
      if (response.ok && method === "POST") this.#noteCreation(called, text);
      return { asked, status: response.status, type, text };
    } catch (error) {
      throw new Breach(`${asked} got no answer: ${(error as Error).cause ?? error}`);
    }
  }

  /** Deletes this run's records, the newest first, and names those that would not go. */
  async cleanUp(): Promise<string[]> {
    const left = [];
    // An import, or a create whose answer was lost, leaves servers that only a search finds.
    const found = await this.call("ListServers", { query: { q: this.mark } }).catch(() => ({}));
    const strays = (found.items ?? [])
      .filter((server: Json) => JSON.stringify(server).includes(this.mark))
      .filter((server: Json) => !this.#created.some(([, id]) => id === server.id))
      .map((server: Json) => [operation("DeleteServer"), server.id]);
    for (const [remove, id] of [...this.#created.splice(0).reverse(), ...strays]) {
      const answer = await this.send(remove.operationId, { id }).catch(() => undefined);
      const isGone = answer && (answer.status < 300 || answer.status === 404);
      if (!isGone) left.push(remove.path.slice(1).replace("{id}", id));
    }
    return left;
  }

  /** Comes before any judgement, because a wrong backend creates what it should refuse. */
  #noteCreation({ path }: Operation, text: string): void {
    const remove = operations.find((it) => it.method === "delete" && it.path === `${path}/{id}`);
    const id = text.includes(this.mark) ? parse(text)?.id : undefined;
    if (remove && id !== undefined) this.#created.push([remove, String(id)]);
  }
}

function parse(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A stream gives the list of its lines. */
function read(called: Operation, answer: Answer, expected: number): Json {
  const { asked, status, type, text } = answer;
  expectThat(status === expected, `${asked}: expected ${expected}, got ${status} ${excerpt(text)}`);
  const schemas = answerSchemas(called, status);
  if (schemas.size === 0) return undefined;
  const place = schemas.get(type);
  const types = [...schemas.keys()].join(" or ");
  expectThat(place, `${asked}: expected the content type ${types}, got ${type || "none"}`);
  const fitting = (json: string) => {
    const value = parse(json);
    expectThat(value !== undefined, `${asked}: the answer is not JSON: ${excerpt(json)}`);
    const fault = misfit(place, value);
    expectThat(!fault, `${asked}: the answer does not fit openapi.json: ${fault}`);
    return value;
  };
  if (type !== NDJSON) return fitting(text);
  return text.split("\n").flatMap((line) => (line.trim() ? [fitting(line)] : []));
}
