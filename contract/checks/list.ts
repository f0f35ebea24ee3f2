// The list of servers: rows, search, pages, filters and bulk changes.

import { remote } from "../../e2e/support/records.ts";
import { expectEqual, expectFields, expectThat } from "../expect.ts";
import type { Check } from "../scene.ts";

export const list: Check[] = [
  {
    feature: "minimal",
    name: "a row shows the server, without its URL's query",
    async run(scene) {
      const { id, slug } = await scene.create("row", { transport: remote(`${scene.url}?key=k`) });
      const [row] = (await scene.list()).items;
      expectThat(row, "a new server is not in the list");
      expectFields(row, { id, slug, enabled: true }, "the row");
      expectFields(row.transport, { type: "streamable_http", target: scene.url }, "its transport");
    },
  },
  {
    feature: "minimal",
    name: "a search finds servers with every word, in any letter case, and has no wildcards",
    async run(scene) {
      await scene.create("maps", { description: "Plans journeys" });
      await scene.create("trains", { description: "Plans 100% of trips", tags: ["旅行"] });
      const searches: [string, string[]][] = [
        ["MAPS", ["maps"]],
        ["plans", ["maps", "trains"]],
        ["JOURNEY plans", ["maps"]],
        ["旅行", ["trains"]],
        ["%", ["trains"]],
        ["tr.ins", []],
        ["maps trains", []],
      ];
      for (const [q, expected] of searches) {
        const { words, total } = await scene.list({ q });
        expectEqual(words, expected, `the search for "${q}"`);
        expectEqual(total, expected.length, `\`total\` of the search for "${q}"`);
      }
    },
  },
  {
    feature: "minimal",
    name: "pages go by name, and a delete does not shift later ones",
    async run(scene) {
      for (const word of ["c", "E", "a", "d", "B"]) await scene.create(word);
      const first = await scene.list({ limit: 2 });
      expectFields(first, { words: ["a", "B"], total: 5 }, "the first page");
      expectThat(first.nextCursor, "the first of three pages has no `nextCursor`");
      await scene.backend.call("DeleteServer", { id: first.items[0].id });
      const second = await scene.list({ limit: 2, cursor: first.nextCursor });
      expectFields(second, { words: ["c", "d"], total: 4 }, "the second page");
      const last = await scene.list({ limit: 2, cursor: second.nextCursor });
      expectEqual(last.words, ["E"], "the last page");
      expectEqual(last.nextCursor ?? null, null, "`nextCursor` of the last page");
    },
  },
  {
    feature: "minimal",
    name: "an empty parameter counts as absent, and a limit of 0 gets 422",
    async run(scene) {
      await scene.create("one");
      expectEqual((await scene.list({ limit: "", cursor: "" })).words, ["one"], "the list");
      const call = { query: { limit: 0 } };
      await scene.backend.refuseField("ListServers", call, "limit", "out_of_range");
    },
  },
  {
    feature: "filters",
    name: "the list is filtered and sorted, and tags are listed",
    async run(scene) {
      const tag = scene.backend.mark;
      const { id } = await scene.create("a", { tags: [tag] });
      await scene.create("b", { enabled: false });
      await scene.backend.call("ListTools", { id });
      const filters: [Record<string, string | boolean>, string[]][] = [
        [{ tag }, ["a"]],
        [{ enabled: false }, ["b"]],
        [{ health: "healthy" }, ["a"]],
        [{ transport: "streamable_http" }, ["a", "b"]],
        [{ transport: "stdio" }, []],
        [{ sort: "name", descending: true }, ["b", "a"]],
      ];
      for (const [filter, expected] of filters) {
        expectEqual((await scene.list(filter)).words, expected, JSON.stringify(filter));
      }
      const { tags } = await scene.backend.call("ListTags");
      expectThat(tags.includes(tag), "GET tags lacks a tag that is in use");
    },
  },
  {
    feature: "bulk",
    name: "a bulk change reaches the servers that it names, and no other",
    async run(scene) {
      const { backend } = scene;
      const ids = [(await scene.create("a")).id, (await scene.create("b")).id];
      await scene.create("c");
      const change = (more: object) => backend.call("ChangeServers", { body: { ids, ...more } });
      expectFields(await change({ action: "add_tags", tags: ["x"] }), { changed: 2 }, "tagging");
      const tags = (await scene.list()).items.map(({ tags = [] }) => tags);
      // Deleting comes only once the backend has shown that it keeps to the ids.
      expectEqual(tags, [["x"], ["x"], []], "the tags of three servers");
      await change({ action: "delete" });
      expectEqual((await scene.list()).words, ["c"], "the servers after a bulk delete");
    },
  },
];
