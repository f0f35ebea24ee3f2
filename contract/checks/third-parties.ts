// The features in which the backend asks someone else: its registry, and a server's OAuth provider.

import { Protected, ROBOT } from "../../e2e/fixtures/protected.ts";
import { Upstreams } from "../../e2e/fixtures/upstreams.ts";
import { remote } from "../../e2e/support/records.ts";
import type { Json } from "../backend.ts";
import { expectEqual, expectFields, expectThat } from "../expect.ts";
import type { Check, Scene } from "../scene.ts";

/** No page when the registry is out of reach, which the backend need only say. */
async function search({ backend }: Scene, query: Record<string, string>): Promise<Json> {
  const answer = await backend.send("SearchRegistry", { query });
  if (answer.status !== 502) return backend.accept("SearchRegistry", answer);
  return void backend.problem("SearchRegistry", answer, 502, "registry_unavailable");
}

async function connectAndDisconnect(scene: Scene, server: Protected): Promise<void> {
  const { backend } = scene;
  const { id } = await scene.create("protected", {
    transport: { ...remote(server.url), oauth: ROBOT },
  });
  const body = { serverId: id };
  const account = () => backend.call("GetUpstreamAccount", { body });
  const begin = (flow: string) => backend.call("BeginUpstreamSignIn", { body: { ...body, flow } });
  const { flows } = await backend.call("GetSignInOptions", { body });
  expectThat(flows.includes("client_credentials"), `\`flows\` lacks client_credentials: ${flows}`);

  const waiting = await begin("browser");
  expectEqual(URL.parse(waiting.url)?.origin, server.issuer, "where a browser is sent");
  await backend.call("CancelUpstreamSignIn", { id: waiting.id });
  await backend.refuse("GetUpstreamSignIn", { id: waiting.id }, 404, "not_found");

  const signIn = await begin("client_credentials");
  expectEqual([signIn.finished, signIn.failure ?? null], [true, null], "`finished` and `failure`");
  const { tools } = await backend.call("ListTools", { id });
  expectEqual(tools[0]?.name, "whoami", "the tool behind the sign-in");
  const connected = await account();
  expectFields(connected, { state: "connected", issuer: server.issuer }, "the account");
  const shown = JSON.stringify([signIn, connected, await backend.call("GetServer", { id })]);
  expectThat(![...server.tokens].some((it) => shown.includes(it)), "an answer holds the token");

  await backend.call("DisconnectAccount", { body });
  expectFields(await account(), { state: "not_connected" }, "the disconnected account");
  await backend.refuse("ListTools", { id }, 502, "upstream_failed");
}

export const thirdParties: Check[] = [
  {
    feature: "registry",
    name: "a search gives servers that can be saved, or says that the registry is unavailable",
    async run(scene) {
      const none = await search(scene, { q: scene.backend.mark });
      expectEqual(none?.items ?? [], [], "the entries with a made-up name");
      const { items = [] } = (await search(scene, {})) ?? {};
      const { transport } =
        items
          .flatMap(({ options = [] }: Json) => options)
          .find((it: Json) => !it.inputs?.length && it.transport.type === "streamable_http") ?? {};
      // It is switched off, so the stranger's server is not contacted.
      if (transport) await scene.create("listed", { transport, enabled: false });
    },
  },
  {
    feature: "upstream_accounts",
    name: "a new server has no account, and a sign-in that was never begun gets 404",
    async run(scene) {
      const { backend } = scene;
      const body = { serverId: (await scene.create("open")).id };
      const account = await backend.call("GetUpstreamAccount", { body });
      expectFields(account, { state: "not_connected" }, "the account");
      const callback = { state: backend.mark, code: backend.mark };
      await backend.refuse("FinishUpstreamSignIn", { body: callback }, 404, "not_found");
    },
  },
  {
    feature: "upstream_accounts",
    name: "an account is connected, used and disconnected, and its token is never shown",
    // A provider without HTTPS may only be on the backend's own machine.
    needsLoopback: true,
    async run(scene) {
      const upstreams = new Upstreams();
      // The provider warns of its development settings, which a reader would take for their own.
      const { info, warn } = console;
      Object.assign(console, { info() {}, warn() {} });
      try {
        await connectAndDisconnect(scene, await Protected.start(upstreams));
      } finally {
        Object.assign(console, { info, warn });
        await upstreams.dispose();
      }
    },
  },
];
