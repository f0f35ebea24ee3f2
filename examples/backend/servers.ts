// The server records, kept in memory.

import { isDeepStrictEqual } from "node:util";
import { type ListQuery, type ServerInput, SLUG_LENGTH } from "./input.ts";
import { Problem } from "./problem.ts";

interface Status {
  health: "unknown" | "healthy" | "failing";
  stage?: string;
  toolCount?: number;
  checkedAt?: string;
}

export interface Server extends ServerInput {
  id: string;
  slug: string;
  revision: number;
  status: Status;
  createdAt: string;
  updatedAt: string;
}

const fold = (text: string) => text.normalize("NFKC").toLowerCase();

export class Servers {
  readonly #records = new Map<string, Server>();
  /** The names in each server's last tool list, which a search also covers. */
  readonly #tools = new WeakMap<Status, string[]>();

  get(id: string): Server {
    const server = this.#records.get(id);
    if (!server) throw new Problem("not_found", "No server has this id.");
    return server;
  }

  /** Creates a server, or replaces `before`. */
  save(input: ServerInput, before?: Server): Server {
    if (before && (input.revision ?? before.revision) !== before.revision) {
      throw new Problem("stale_revision", "Someone else saved this server first.");
    }
    const others = [...this.#records.values()].filter((server) => server !== before);
    const slug = input.slug ?? before?.slug ?? freeSlug(input.name, others);
    const wanted = { name: input.name, slug };
    const taken = (["name", "slug"] as const)
      .filter((field) => others.some((other) => fold(other[field]) === fold(wanted[field])))
      .map((field) => ({ field, code: "taken", message: "This is already in use." }));
    if (taken.length > 0) throw Problem.inFields("already_exists", taken);

    const now = new Date().toISOString();
    const isSameUpstream = before && isDeepStrictEqual(before.transport, input.transport);
    const server: Server = {
      ...input,
      id: before?.id ?? crypto.randomUUID(),
      slug,
      revision: (before?.revision ?? 0) + 1,
      status: isSameUpstream ? before.status : { health: "unknown" },
      createdAt: before?.createdAt ?? now,
      updatedAt: now,
    };
    this.#records.set(server.id, server);
    return server;
  }

  delete(id: string): void {
    this.#records.delete(this.get(id).id);
  }

  /** Notes what a tool list found: the tools' names, or the stage at which it failed. */
  note({ status }: Server, found: { tools?: string[]; stage?: string }): void {
    if (found.tools) this.#tools.set(status, found.tools);
    status.health = found.tools ? "healthy" : "failing";
    status.stage = found.stage;
    status.toolCount = this.#tools.get(status)?.length;
    status.checkedAt = new Date().toISOString();
  }

  page({ q, limit, cursor }: ListQuery) {
    const words = fold(q).split(/\s+/).filter(Boolean);
    const matches = [...this.#records.values()]
      .filter(({ name, slug, description, tags, status }) => {
        const tools = this.#tools.get(status) ?? [];
        const text = fold([name, slug, description, ...tags, ...tools].join("\n"));
        return words.every((word) => text.includes(word));
      })
      .sort((a, b) => (fold(a.name) < fold(b.name) ? -1 : 1));
    // The cursor is the last name shown, so that changes to earlier pages shift nothing.
    const rest = matches.filter(({ name }) => fold(name) > fold(cursor));
    const items = rest.slice(0, limit).map((server) => this.#summary(server, words));
    const nextCursor = rest.length > limit ? items.at(-1)?.name : null;
    return { items, total: matches.length, nextCursor };
  }

  #summary(server: Server, words: string[]) {
    const { id, name, slug, description, tags, enabled, status, updatedAt } = server;
    const { origin, pathname } = new URL(server.transport.url);
    const transport = { type: server.transport.type, target: origin + pathname };
    const matchedTools = (this.#tools.get(status) ?? [])
      .filter((tool) => words.some((word) => fold(tool).includes(word)))
      .slice(0, 5);
    return {
      id,
      name,
      slug,
      description,
      tags,
      enabled,
      transport,
      status,
      matchedTools,
      updatedAt,
    };
  }
}

function freeSlug(name: string, others: Server[]): string {
  const taken = new Set(others.map(({ slug }) => slug));
  // The cut leaves room for a number.
  const words = fold(name)
    .slice(0, SLUG_LENGTH - 8)
    .match(/[a-z0-9]+/g);
  const base = words?.join("-") ?? "server";
  let slug = base;
  for (let number = 2; taken.has(slug); number++) slug = `${base}-${number}`;
  return slug;
}
