// A backend that holds a given number of every kind of record.

import { generateKeyPairSync } from "node:crypto";
import type { RequestListener } from "node:http";
import { toolName, upstream } from "../../e2e/fixtures/shelves.ts";
import { remote, secretRef } from "../../e2e/support/records.ts";
import { PASSWORD, type Toolyard } from "../../e2e/support/toolyard.ts";
import { recordCalls } from "../calls.ts";
import type { Scope } from "../scope.ts";

const AT_ONCE = 4;

export interface Site {
  toolyard: Toolyard;
  /** How many servers, secrets, keys, toolsets and agents it has, and tools in `{server}` and `{toolset}`. */
  size: number;
  users: number;
  providers: number;
  /** The address of the upstream behind every server. */
  url: string;
  /** What stands in place of `{name}` in a path. */
  ids: Record<string, string>;
  /** The ids of the `size` servers, which no toolset uses. */
  servers: string[];
}

export const named = (name: string, count: number) =>
  Array.from({ length: count }, (_, n) => `${name}-${n}`);

export const fill = (path: string, { ids }: Site) =>
  path.replace(/\{(\w+)\}/g, (_, name) => ids[name] ?? name);

/** They all use one secret, as a team's servers do. */
export const server = (name: string, url: string) => ({
  name,
  tags: [name.slice(-2)],
  transport: remote(url, { "X-Team": secretRef("secret-0/token") }),
});

export const toolset = (name: string, serverId: string | undefined, tools: number) => ({
  name,
  tools: Array.from({ length: tools }, (_, n) => ({ serverId, tool: toolName(n) })),
});

/** Its model is never asked. */
export const agent = (name: string, toolsetId: string | undefined) => ({
  name,
  toolsetId,
  instructions: "Answer from the shelves.",
  model: { baseUrl: "http://127.0.0.1:1/v1", name: "model" },
});

/** `size` is a multiple of 20, up to 1,000: that reaches the limits on tools, revisions and providers. */
export async function site(scope: Scope, size: number): Promise<Site> {
  const toolyard = await scope.toolyard();
  const { api } = toolyard;
  const [users, providers] = [size / 10, size / 20];
  recordCalls(toolyard.dataDir, 100 * size);
  const url = await scope.serve(upstream(size));
  const imported = await api.post("imports", {
    servers: named("server", size).map((name) => ({ server: server(name, url) })),
    secrets: named("secret", size).map((name) => ({ name, entries: { token: `token-${name}` } })),
  });
  const large = await api.post("mcp-servers", server("large", url));
  await api.get(`mcp-servers/${large.id}/tools`);

  /** Gives the id of the first. */
  const create = async (path: string, count: number, body: (name: string) => object) => {
    const names = named(path.replace("/", "-"), count);
    const ids: string[] = [];
    while (names.length > 0) {
      const made = await Promise.all(
        names.splice(0, AT_ONCE).map((name) => api.post(path, body(name))),
      );
      ids.push(...made.map(({ id }) => id));
    }
    return ids[0] ?? "";
  };
  const whole = await api.post("toolsets", toolset("whole", large.id, size));
  await create("toolsets", size - 1, (name) => toolset(name, large.id, 5));
  const issuers = new URL(await scope.serve(discovery())).origin;
  const ids = {
    server: large.id,
    secret: (await api.get("secrets")).items[0].id,
    toolset: whole.id,
    agent: await create("agents", size, (name) => agent(name, whole.id)),
    key: await create("api-keys", size, (name) => ({ name, endpoints: [large.slug] })),
    user: await create("users", users, (username) => {
      return { username, password: PASSWORD, role: "viewer" };
    }),
    provider: await create("identity-providers", providers, (name) => {
      return { name, issuer: `${issuers}/${name}` };
    }),
    issuer: `${issuers}/identity-providers-0`,
  };
  for (const version of named("1", size / 10 - 1)) {
    await api.put(`agents/${ids.agent}`, { ...agent("agents-0", whole.id), version });
  }
  await api.delete(`mcp-servers/${(await api.post("mcp-servers", server("removed", url))).id}`);
  const servers = imported.created.map(({ id }: { id: string }) => id);
  return { toolyard, size, users, providers, url, ids, servers };
}

/** Any number of identity providers, one at each first segment of the path. */
function discovery(): RequestListener {
  const { publicKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  return (request, response) => {
    const issuer = `http://${request.headers.host}/${/identity-providers-\d+/.exec(request.url ?? "")}`;
    const document = {
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      jwks_uri: `${issuer}/keys`,
      response_types_supported: ["code"],
      keys: [{ ...publicKey.export({ format: "jwk" }), kid: "only", alg: "ES256" }],
    };
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(document));
  };
}
