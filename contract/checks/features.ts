// The other features: sign-in, transports, imports, endpoints, toolsets and agents.

import { callTool, greetingStatus } from "../../e2e/support/clients.ts";
import { script, stdio } from "../../e2e/support/records.ts";
import { expectEqual, expectFields } from "../expect.ts";
import type { Check, Scene } from "../scene.ts";

/** The server is switched off, so nothing runs on the backend's machine. */
function keepsTransport(feature: string, transport: object): Check {
  return {
    feature,
    name: "a server with this transport is saved and read back",
    async run(scene) {
      const { id } = await scene.create(feature, { transport, enabled: false });
      const read = await scene.backend.call("GetServer", { id });
      expectFields(read.transport, transport, "the transport");
    },
  };
}

/** What toolsets and agents share with servers: one name each, revisions, and 404 once deleted. */
async function livesAndDies({ backend }: Scene, kind: string, body: object): Promise<void> {
  const created = await backend.call(`Create${kind}`, { body });
  const { id } = created;
  await backend.refuseField(`Create${kind}`, { body }, "name", "taken");
  const edit = { id, body: { ...created, description: "Edited" } };
  await backend.call(`Update${kind}`, edit);
  await backend.refuse(`Update${kind}`, edit, 409, "stale_revision");
  const read = await backend.call(`Get${kind}`, { id });
  expectFields(read, { description: "Edited", revision: 2 }, "the saved record");
  await backend.call(`Delete${kind}`, { id });
  await backend.refuse(`Get${kind}`, { id }, 404, "not_found");
}

export const features: Check[] = [
  {
    feature: "sign_in",
    name: "no token, or a wrong one, gets 401",
    async run(scene) {
      const { backend } = scene;
      await backend.call("GetCapabilities", { token: "" });
      const { user = null } = await backend.call("GetSession", { token: "" });
      expectEqual(user, null, "`user` of a visitor's session");
      for (const token of ["", backend.mark]) {
        await backend.refuse("ListServers", { token }, 401, "unauthenticated");
        const body = scene.input("intruder");
        await backend.refuse("CreateServer", { token, body }, 401, "unauthenticated");
      }
    },
  },
  keepsTransport("stdio", stdio("true", ["two words", ""])),
  keepsTransport("scripts", script("javascript", "export function one() {\n  return 1;\n}\n")),
  {
    feature: "imports",
    name: "a file is previewed, imported and exported",
    async run(scene) {
      const { backend, url } = scene;
      const name = scene.named("imported");
      const file = { mcpServers: { [name]: { type: "http", url } } };
      const { servers = [] } = await backend.call("PreviewImport", { body: file });
      expectEqual([servers[0]?.name, servers[0]?.transport.url], [name, url], "the preview");
      expectEqual((await scene.list()).words, [], "the servers after a preview");
      const body = { servers: [{ server: { name, transport: servers[0].transport } }] };
      const { created } = await backend.call("ImportServers", { body });
      expectEqual((await scene.list()).words, ["imported"], "the servers after an import");
      const exported = await backend.call("ExportServers", { body: { ids: [created[0]?.id] } });
      const again = await backend.call("PreviewImport", { body: exported });
      expectEqual(again.servers?.[0]?.transport.url, url, "the URL in an export");
    },
  },
  {
    feature: "endpoints",
    name: "an MCP client gets in with a key, and not without one",
    async run(scene) {
      const { backend } = scene;
      const { id, slug } = await scene.create("served");
      const { url } = await backend.call("GetEndpoint", { id });
      const body = { name: scene.named("key"), endpoints: [slug] };
      const { key, id: keyId } = await backend.call("CreateApiKey", { body });
      const read = await backend.call("GetApiKey", { id: keyId });
      expectEqual(read.key ?? null, null, "`key` of a key that is read again");
      expectEqual(await callTool(url, key, "add", { a: 40, b: 2 }), "42", "40 + 2");
      expectEqual(await greetingStatus(url), 401, "the endpoint's status without a key");
    },
  },
  {
    feature: "toolsets",
    name: "a toolset is created, saved and deleted",
    async run(scene) {
      const tools = [{ serverId: (await scene.create("member")).id, tool: "add" }];
      await livesAndDies(scene, "Toolset", { name: scene.named("toolset"), tools });
    },
  },
  {
    feature: "agents",
    name: "an agent is created, saved and deleted",
    async run(scene) {
      const model = { baseUrl: scene.brokenUrl, name: "none" };
      const agent = { name: scene.named("agent"), instructions: "Answer.", model };
      await livesAndDies(scene, "Agent", agent);
    },
  },
];
