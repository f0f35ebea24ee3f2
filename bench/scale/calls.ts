// The REST calls that are timed, in an order that leaves the site as it was.

import { toolName } from "../../e2e/fixtures/shelves.ts";
import type { Api } from "../../e2e/support/api.ts";
import { PASSWORD } from "../../e2e/support/toolyard.ts";
import { agent, named, type Site, server, toolset } from "./site.ts";

/** Whether the job itself is ten times as large on ten times the records. */
export type Growth = "flat" | "linear";

type Reply = Awaited<ReturnType<Api["get"]>>;
type Check = (reply: Reply, site: Site) => unknown;
/** `{new}` in a path is the id of what was last created, and a note may follow the path. */
export type Call = [call: string, growth: Growth, check: Check, body?: (site: Site) => object];

const holds =
  (count: "size" | "users" | "providers", list = "items"): Check =>
  (reply, site) =>
    reply[list].length >= site[count];
const hasId: Check = (reply) => reply.id;
const isEmpty: Check = (reply) => reply === undefined;
const isList: Check = (reply) => Array.isArray(reply.items);
const isPage: Check = (reply) => reply.items.length === 50;
const isDone: Check = (reply) => JSON.stringify(reply.result).includes('"done"');
const changedAll: Check = (reply, site) => reply.changed === site.size;

const bulk = (action: string, tags: string[] = []): Call => [
  `POST mcp-servers/bulk ${action}`,
  "linear",
  changedAll,
  (site) => ({ ids: site.servers, action, tags }),
];
const extra = (site: Site) => server("extra", site.url);
const whole = (site: Site) => toolset("extra", site.ids.server, site.size);
const key = () => ({ name: "extra", endpoints: ["large"] });
const tool = toolName(0);

// biome-ignore format: one call a line
export const CALLS: Call[] = [
  ["GET capabilities", "flat", (reply) => reply.features.length],
  ["GET session", "flat", (reply) => reply.user],
  ["GET mcp-servers", "flat", isPage],
  ["GET mcp-servers?sort=updated&descending=true", "flat", isPage],
  ["GET mcp-servers?q=large", "linear", (reply) => reply.total === 1],
  ["GET tags", "linear", (reply) => reply.tags.length > 100],
  ["POST mcp-servers", "flat", hasId, extra],
  ["GET mcp-servers/{new}", "flat", hasId],
  ["GET mcp-servers/{new}/transport", "flat", (reply, site) => reply.url === site.url],
  ["PUT mcp-servers/{new}", "flat", hasId, (site) => ({ ...extra(site), version: "2" })],
  ["PUT endpoints/{new}/access", "flat", (reply) => reply.access.public, () => ({ public: true })],
  ["PUT endpoints/{new}/recording", "flat", (reply) => reply.keepsPayloads, () => ({ keepsPayloads: true })],
  ["GET records/{new}/comparison?from=1&to=2", "flat", (reply) => reply.changes[0].after === "2"],
  ["DELETE mcp-servers/{new}", "flat", isEmpty],
  ["GET deleted-records", "flat", (reply) => reply.items[0].name === "extra"],
  ["GET deleted-records?q=nothing", "linear", (reply) => reply.items.length === 0],
  ["GET records/{new}/restore?revision=1", "flat", (reply) => reply.base],
  ["POST records/{new}/restore", "flat", hasId, (site) => ({ revision: 1, base: Number(site.ids.base) })],
  ["DELETE records/{new}/revisions", "flat", isEmpty],
  ["DELETE mcp-servers/{new} once restored", "flat", isEmpty],
  ["DELETE deleted-records/{new}", "flat", isEmpty],
  ["GET records/{agent}/revisions", "linear", (reply, site) => reply.items[0].revision === site.size / 10],
  ["GET audit", "flat", isPage],
  ["GET audit?kind=provider", "linear", (reply) => reply.items[0].kind === "provider"],
  ["GET mcp-servers/{server}/tools", "linear", holds("size", "tools")],
  ["GET mcp-servers/{server}/resources", "linear", holds("size", "resources")],
  ["GET mcp-servers/{server}/prompts", "linear", holds("size", "prompts")],
  ["POST mcp-servers/{server}/tools/call", "flat", isDone, () => ({ tool })],
  ["POST mcp-servers/{server}/resources/read", "flat", isDone, () => ({ uri: "shelf://0" })],
  ["POST mcp-servers/{server}/prompts/get", "flat", isDone, () => ({ prompt: tool })],
  ["GET mcp-servers/{server}/tool-review", "flat", (reply) => reply.accepted && !reply.pending],
  ["GET mcp-servers/{server}/health-checks", "flat", (reply) => "last" in reply],
  ["GET mcp-servers/{server}/status", "flat", (reply, site) => reply.status.toolCount === site.size],
  ["GET status-changes?since=1", "linear", isList],
  ["GET mcp-servers/{server}/usage", "flat", (reply) => reply.buckets.length],
  ["GET mcp-servers/{server}/log", "flat", (reply) => reply.lines],
  ["POST test-runs/tools", "linear", holds("size", "tools"), (site) => ({ transport: extra(site).transport })],
  ["POST test-runs/call", "flat", isDone, (site) => ({ transport: extra(site).transport, tool })],
  ["POST upstream-account", "flat", (reply) => reply.state, (site) => ({ serverId: site.ids.server })],
  bulk("add_tags", ["bulk"]),
  bulk("remove_tags", ["bulk"]),
  bulk("disable"),
  bulk("enable"),
  ["POST exports", "linear", (reply, site) => Object.keys(reply.mcpServers).length > site.size, () => ({})],
  ["POST imports/preview", "linear", holds("size", "servers"), (site) => ({ mcpServers: Object.fromEntries(named("server", site.size).map((name) => [name, { url: site.url }])) })],
  ["POST imports", "linear", holds("size", "created"), (site) => ({ servers: named("imported", site.size).map((name) => ({ server: server(name, site.url) })) })],
  ["POST mcp-servers/bulk delete", "linear", changedAll, (site) => ({ ids: site.ids.created?.split(" "), action: "delete" })],
  ["GET secrets", "linear", holds("size")],
  ["POST secrets", "flat", hasId, () => ({ name: "extra", entries: { token: "first value" } })],
  ["DELETE secrets/{new}", "flat", isEmpty],
  ["PATCH secrets/{secret}", "linear", holds("size", "usedBy"), () => ({ entries: { token: crypto.randomUUID() } })],
  ["GET toolsets", "linear", holds("size")],
  ["GET toolsets/{toolset}", "linear", holds("size", "tools")],
  ["POST toolsets", "linear", holds("size", "tools"), whole],
  ["PUT toolsets/{new}", "linear", holds("size", "tools"), (site) => ({ ...whole(site), version: "2" })],
  ["DELETE toolsets/{new}", "linear", isEmpty],
  ["GET agents", "linear", holds("size")],
  ["GET agents/{agent}", "flat", hasId],
  ["POST agents", "flat", hasId, (site) => agent("extra", site.ids.toolset)],
  ["PUT agents/{new}", "flat", hasId, () => agent("extra", undefined)],
  ["DELETE agents/{new}", "flat", isEmpty],
  ["GET endpoints", "flat", isPage],
  ["GET endpoints?q=large", "linear", (reply) => reply.items.length === 1],
  ["GET endpoints/{server}", "flat", hasId],
  ["GET endpoints/{server}/grants", "flat", isList],
  ["GET api-keys", "linear", holds("size")],
  ["GET api-keys/{key}", "flat", hasId],
  ["POST api-keys", "flat", (reply) => reply.key, key],
  ["PUT api-keys/{new}", "flat", hasId, key],
  ["POST api-keys/{new}/rotate", "flat", (reply) => reply.key],
  ["DELETE api-keys/{new}", "flat", isEmpty],
  ["GET users", "linear", holds("users")],
  ["GET people", "linear", holds("users")],
  ["POST users", "flat", hasId, () => ({ username: "extra", password: PASSWORD, role: "viewer" })],
  ["POST session", "flat", (reply) => reply.user, () => ({ username: "extra", password: PASSWORD })],
  ["PATCH users/{new}", "flat", (reply) => reply.disabled, () => ({ disabled: true })],
  ["DELETE users/{new}", "flat", isEmpty],
  ["GET identity-providers", "linear", holds("providers")],
  ["POST identity-providers/check", "flat", (reply) => reply.signingKeys, (site) => ({ issuer: site.ids.issuer })],
  ["PUT identity-providers/{provider}", "flat", hasId, (site) => ({ name: "renamed", issuer: site.ids.issuer })],
  ["GET activity", "flat", isPage],
  ["GET activity?outcome=refused", "flat", (reply) => reply.items.length === 1],
];
