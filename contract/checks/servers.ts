// Creating, reading, saving and deleting a server.

import { remote } from "../../e2e/support/records.ts";
import { expectEqual, expectFields, expectThat } from "../expect.ts";
import type { Check } from "../scene.ts";

const feature = "minimal";

export const servers: Check[] = [
  {
    feature,
    name: "a server is created from a name and a transport, and read back",
    async run(scene) {
      const { backend } = scene;
      const created = await scene.create("one");
      expectFields(created, { name: scene.named("one"), revision: 1 }, "a new server");
      expectFields(created.transport, { url: scene.url }, "a new server's transport");
      expectThat(created.enabled !== false, "a new server must be enabled");
      expectThat(/^[a-z0-9-]+$/.test(created.slug), `${created.slug} is not a slug`);
      const { status, ...kept } = created;
      expectFields(await backend.call("GetServer", { id: created.id }), kept, "the server, read");
    },
  },
  {
    feature,
    name: "every field is kept as it was sent",
    async run(scene) {
      const fields = {
        name: scene.named("<b>日本語</b> 'x' 😀"),
        slug: `${scene.backend.mark}-own`,
        description: 'Two\nlines, "quoted"',
        tags: ["a b", "本番"],
        enabled: false,
        version: "2.0.0-rc.1",
        timeoutSeconds: 7,
      };
      const { id } = await scene.create("", fields);
      expectFields(await scene.backend.call("GetServer", { id }), fields, "the server, read");
    },
  },
  {
    feature,
    name: "a record that was read can be sent back, and each save counts",
    async run(scene) {
      const { backend } = scene;
      const created = await scene.create("before", { description: "Dropped by the last save" });
      const { id, slug, createdAt } = created;
      const name = scene.named("after");
      const saved = await backend.call("UpdateServer", { id, body: { ...created, name } });
      expectFields(saved, { id, name, createdAt, revision: 2 }, "the saved server");
      await backend.call("UpdateServer", { id, body: scene.input("last") });
      const last = { description: "", ...(await backend.call("GetServer", { id })) };
      const expected = { name: scene.named("last"), description: "", slug, revision: 3 };
      expectFields(last, expected, "a server that was saved with no slug and no revision");
    },
  },
  {
    feature,
    name: "a save with a stale revision gets 409 and changes nothing",
    async run(scene) {
      const { backend } = scene;
      const created = await scene.create("shared");
      const edit = (description: string) => ({ id: created.id, body: { ...created, description } });
      await backend.call("UpdateServer", edit("First"));
      await backend.refuse("UpdateServer", edit("Second"), 409, "stale_revision");
      const kept = await backend.call("GetServer", { id: created.id });
      expectFields(kept, { description: "First", revision: 2 }, "the server after a stale save");
    },
  },
  {
    feature,
    name: "of simultaneous saves from one revision, one wins",
    async run(scene) {
      const created = await scene.create("raced");
      const save = (description: string) =>
        scene.backend.send("UpdateServer", { id: created.id, body: { ...created, description } });
      const statuses = (await Promise.all(["a", "b", "c"].map(save))).map(({ status }) => status);
      expectEqual(statuses.sort(), [200, 409, 409], "the statuses of three saves");
    },
  },
  {
    feature,
    name: "a name or slug that is taken gets 409, and a derived slug gives way",
    async run(scene) {
      const { backend } = scene;
      const { slug } = await scene.create("one");
      const sameName = scene.input("ONE");
      await backend.refuseField("CreateServer", { body: sameName }, "name", "taken");
      const sameSlug = scene.input("two", { slug });
      await backend.refuseField("CreateServer", { body: sameSlug }, "slug", "taken");
      const other = await scene.create("one!");
      expectThat(other.slug !== slug, `two servers have the slug ${slug}`);
      await backend.refuseField("UpdateServer", { id: other.id, body: sameName }, "name", "taken");
    },
  },
  {
    feature,
    name: "invalid input gets 422 with its field, and nothing is saved",
    async run(scene) {
      const { backend } = scene;
      const faults: [string, string, object][] = [
        ["name", "required", { name: " " }],
        ["name", "too_long", { name: scene.named("x".repeat(100)) }],
        ["slug", "invalid_slug", { slug: "Not A Slug" }],
        ["enabled", "wrong_type", { enabled: "yes" }],
        ["timeoutSeconds", "out_of_range", { timeoutSeconds: 0 }],
        ["colour", "unknown_field", { colour: "red" }],
        ["transport", "required", { transport: undefined }],
        ["transport.url", "invalid_url", { transport: remote("not a URL") }],
        ["transport.args", "unknown_field", { transport: { ...remote(scene.url), args: [] } }],
      ];
      for (const [field, code, fault] of faults) {
        const body = scene.input("invalid", { description: backend.mark, ...fault });
        await backend.refuseField("CreateServer", { body }, field, code);
      }
      expectEqual((await scene.list()).words, [], "the servers after refused creates");
    },
  },
  {
    feature,
    name: "a body that is not JSON gets 400",
    async run({ backend }) {
      await backend.refuse("CreateServer", { body: '{"name": ' }, 400, "bad_request");
    },
  },
  {
    feature,
    name: "a deleted server is gone: every call for it gets 404",
    async run(scene) {
      const { backend } = scene;
      const { id } = await scene.create("deleted");
      await backend.call("DeleteServer", { id });
      for (const name of ["GetServer", "ListTools", "DeleteServer"]) {
        await backend.refuse(name, { id }, 404, "not_found");
      }
      await backend.refuse("UpdateServer", { id, body: scene.input("deleted") }, 404, "not_found");
      expectEqual((await scene.list()).words, [], "the servers after a delete");
    },
  },
];
