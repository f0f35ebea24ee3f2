// Reaching an MCP server through the backend, saved or not.

import { MASK, remote, secretRef } from "../../e2e/support/records.ts";
import { type Json, NDJSON } from "../backend.ts";
import { expectEqual, expectFields, expectThat } from "../expect.ts";
import type { Check, Scene } from "../scene.ts";

const ADD = { tool: "add", arguments: { a: 40, b: 2 } };

const textOf = ({ result }: Json) => result?.content?.[0]?.text;

function expectTools({ tools }: Json): void {
  const add = tools.find((tool: Json) => tool?.name === "add");
  expectThat(add, "the server's tool `add` is not in `tools`");
  expectEqual(add.inputSchema?.required, ["a", "b"], "`inputSchema.required` of the tool `add`");
  expectEqual(add.annotations?.readOnlyHint, true, "`annotations.readOnlyHint` of the tool `add`");
}

/** The `X-Team` header that reaches the server when a test run gives it this value. */
async function headerSent(scene: Scene, value: string, serverId?: string): Promise<unknown> {
  const body = { transport: remote(scene.url, { "X-Team": value }), ...ADD, serverId };
  await scene.backend.call("TestRunCall", { body });
  return scene.headers["x-team"];
}

export const runs: Check[] = [
  {
    feature: "minimal",
    name: "a test run lists tools as the server declares them",
    async run({ backend, url }) {
      expectTools(await backend.call("TestRunTools", { body: { transport: remote(url) } }));
    },
  },
  {
    feature: "minimal",
    name: "a test run calls a tool with the transport's headers",
    async run(scene) {
      const body = { transport: remote(scene.url), ...ADD };
      expectEqual(textOf(await scene.backend.call("TestRunCall", { body })), "42", "40 + 2");
      expectEqual(await headerSent(scene, "yard"), "yard", "the header that the server got");
    },
  },
  {
    feature: "minimal",
    name: "a tool's own failure is a result, and arguments must be an object",
    async run({ backend, url }) {
      const body = { transport: remote(url), tool: "fail" };
      const { result } = await backend.call("TestRunCall", { body });
      expectEqual(result?.isError, true, "`result.isError`");
      const call = { body: { ...body, arguments: [1] } };
      await backend.refuseField("TestRunCall", call, "arguments", "wrong_type");
    },
  },
  {
    feature: "minimal",
    name: "a server that fails gets 502 with a diagnosis",
    async run({ backend, brokenUrl }) {
      const call = { body: { transport: remote(brokenUrl) } };
      const { failure } = await backend.refuse("TestRunTools", call, 502, "upstream_failed");
      expectThat(failure, "an `upstream_failed` problem has no `failure`");
      expectFields(failure, { code: "http_status", httpStatus: 500 }, "the failure");
    },
  },
  {
    feature: "minimal",
    name: "a saved server's tools are listed, which is not a save",
    async run(scene) {
      const { id, revision, updatedAt } = await scene.create("saved");
      expectTools(await scene.backend.call("ListTools", { id }));
      const after = await scene.backend.call("GetServer", { id });
      expectFields(after, { revision, updatedAt }, "the server after a tool list");
    },
  },
  {
    feature: "minimal",
    name: "a client that accepts a stream gets one that ends properly, or plain JSON",
    async run({ backend, url, brokenUrl }) {
      for (const [target, ending] of [
        [url, "done"],
        [brokenUrl, "problem"],
      ] as const) {
        const call = { body: { transport: remote(target) }, accept: NDJSON };
        const answer = await backend.send("TestRunTools", call);
        if (answer.type !== NDJSON) {
          expectEqual(
            answer.status,
            ending === "done" ? 200 : 502,
            `${answer.asked}, not streamed`,
          );
          continue;
        }
        const kinds: string[] = backend.accept("TestRunTools", answer).flatMap(Object.keys);
        const afterLogs = kinds.slice(kinds.findIndex((kind) => kind !== "log"));
        expectEqual(afterLogs, [ending], "the lines that follow a stream's `log` lines");
      }
    },
  },
  {
    feature: "workbench",
    name: "a saved server's tools, resources and prompts are run",
    async run(scene) {
      const { id } = await scene.create("workbench");
      const call = (name: string, body?: object) => scene.backend.call(name, { id, body });
      expectEqual(textOf(await call("CallTool", ADD)), "42", "40 + 2");
      const { resources, resourceTemplates } = await call("ListResources");
      expectEqual([resources.length, resourceTemplates.length], [2, 1], "resources and templates");
      const { result } = await call("ReadResource", { uri: "docs://readme" });
      expectEqual(result?.contents?.[0]?.text, "Read me first.", "the resource's text");
      expectEqual((await call("ListPrompts")).prompts[0]?.name, "greet", "the first prompt");
      const prompt = await call("GetPrompt", { prompt: "greet", arguments: { name: "Aki" } });
      const text = prompt.result?.messages?.[0]?.content?.text;
      expectEqual(text, "Give Aki a warm hello.", "the prompt's text");
    },
  },
  {
    feature: "secrets",
    name: "a literal value is masked, and the mask keeps it",
    async run(scene) {
      const { backend } = scene;
      const headers = { "X-Team": "yard" };
      const created = await scene.create("masked", { transport: remote(scene.url, headers) });
      const { id } = created;
      expectFields(created.transport, { headers: { "X-Team": MASK } }, "the transport");
      await backend.call("UpdateServer", { id, body: created });
      expectFields(await backend.call("RevealTransport", { id }), { headers }, "the stored one");
      expectEqual(await headerSent(scene, MASK, id), "yard", "the header that the server got");
      const body = scene.input("copy", { transport: created.transport });
      const field = "transport.headers.X-Team";
      await backend.refuseField("CreateServer", { body }, field, "nothing_to_keep");
    },
  },
  {
    feature: "secrets",
    name: "a secret reaches the server, is never answered, and stays while it is used",
    async run(scene) {
      const { backend } = scene;
      const [name, value] = [backend.mark, crypto.randomUUID()];
      const secret = await backend.call("CreateSecret", {
        body: { name, entries: { key: value } },
      });
      expectFields(secret, { name, keys: ["key"] }, "the secret");
      const answers = JSON.stringify([secret, await backend.call("ListSecrets")]);
      expectThat(!answers.includes(value), "a secret's value is in an answer");
      const placeholder = secretRef(`${name}/key`);
      expectEqual(await headerSent(scene, placeholder), value, "the header that the server got");
      await scene.create("user", { transport: remote(scene.url, { "X-Team": placeholder }) });
      await backend.refuse("DeleteSecret", { id: secret.id }, 409, "in_use");
    },
  },
];
