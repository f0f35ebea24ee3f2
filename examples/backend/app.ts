// The calls that openapi.json tags `minimal`, and the console's files.

import path from "node:path";
import { serveStatic } from "@hono/node-server/serve-static";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { z } from "zod";
import {
  LIMITS,
  listQuery,
  parse,
  serverInput,
  type Target,
  testCall,
  testTools,
} from "./input.ts";
import { Problem } from "./problem.ts";
import { Servers } from "./servers.ts";
import { withUpstream } from "./upstream.ts";

async function body<T>(c: Context, schema: z.ZodType<T>): Promise<T> {
  const text = await c.req.text();
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new Problem("bad_request", `The body is not JSON. ${error}`);
  }
  return parse(schema, value);
}

async function listTools(c: Context, target: Target) {
  const { signal } = c.req.raw;
  const { tools } = await withUpstream(target, signal, (client, options) =>
    client.listTools(undefined, options),
  );
  return tools;
}

function api(): Hono {
  const servers = new Servers();
  const tooLarge = new Problem("too_large", `The body is over ${LIMITS.requestBytes} bytes.`);
  return new Hono()
    .use(bodyLimit({ maxSize: LIMITS.requestBytes, onError: () => tooLarge.response() }))
    .get("/capabilities", (c) => c.json({ features: [], limits: LIMITS }))
    .get("/mcp-servers", (c) => {
      const given = Object.entries(c.req.query()).filter(([, value]) => value !== "");
      return c.json(servers.page(parse(listQuery, Object.fromEntries(given))));
    })
    .post("/mcp-servers", async (c) => c.json(servers.save(await body(c, serverInput)), 201))
    .get("/mcp-servers/:id", (c) => c.json(servers.get(c.req.param("id"))))
    .put("/mcp-servers/:id", async (c) => {
      const input = await body(c, serverInput);
      return c.json(servers.save(input, servers.get(c.req.param("id"))));
    })
    .delete("/mcp-servers/:id", (c) => {
      servers.delete(c.req.param("id"));
      return c.body(null, 204);
    })
    .get("/mcp-servers/:id/tools", async (c) => {
      const server = servers.get(c.req.param("id"));
      const tools = await listTools(c, server).catch((problem: Problem) => {
        if (!c.req.raw.signal.aborted) servers.note(server, { stage: problem.more.failure?.stage });
        throw problem;
      });
      servers.note(server, { tools: tools.map(({ name }) => name) });
      return c.json({ tools });
    })
    .post("/test-runs/tools", async (c) =>
      c.json({ tools: await listTools(c, await body(c, testTools)) }),
    )
    .post("/test-runs/call", async (c) => {
      const call = await body(c, testCall);
      const result = await withUpstream(call, c.req.raw.signal, (client, options) =>
        client.callTool({ name: call.tool, arguments: call.arguments ?? {} }, options),
      );
      return c.json({ result });
    })
    .all("*", () => new Problem("not_found", "This backend has no such call.").response());
}

/** `dist` is the folder that holds the console's `index.html`. */
export function backend(dist: string): Hono {
  return new Hono()
    .use((c, next) => {
      // Nobody signs in, so pages of other sites must be kept out.
      const { hostname, origin } = new URL(c.req.url);
      const isLocal = hostname === "127.0.0.1" || hostname === "localhost";
      if (isLocal && (c.req.header("origin") ?? origin) === origin) return next();
      throw new Problem("foreign_origin", "Only this machine's own console may call.");
    })
    .route("/api/v1", api())
    .get("/assets/*", serveStatic({ root: dist }), (c) => c.notFound())
    .get("*", serveStatic({ path: path.join(dist, "index.html") }))
    .onError((error) => {
      if (error instanceof Problem) return error.response();
      console.error(error);
      return new Problem("internal", "The cause is in the backend's log.").response();
    });
}
