// Every call that only reads, taken from openapi.json, so that each feature is checked somewhat.

import { answerSchemas, type Operation, operations } from "../document.ts";
import type { Check } from "../scene.ts";

/** The first has a check of its own. The second needs a client's request. */
const LEFT_OUT = ["SearchRegistry", "GetConsent"];
/** A server's id will do for these paths. */
const OF_A_SERVER = /^\/(mcp-servers|endpoints)\/\{id\}/;

function isPlainRead(read: Operation): boolean {
  const needsMore = read.parameters?.some((it) => it.in === "query" && it.required);
  const needsOtherId = read.path.includes("{id}") && !OF_A_SERVER.test(read.path);
  const isLeftOut = needsMore || needsOtherId || LEFT_OUT.includes(read.operationId);
  return read.method === "get" && answerSchemas(read, 200).has("application/json") && !isLeftOut;
}

const byFeature = Map.groupBy(operations.filter(isPlainRead), ({ tags }) => tags.join());

export const reads: Check[] = [...byFeature].map(([feature, group]) => ({
  feature,
  name: `answers fit openapi.json: ${group.map(({ path }) => path.slice(1)).join(", ")}`,
  async run(scene) {
    const { backend } = scene;
    const { id } = await scene.create("read");
    for (const { operationId, "x-least-role": role } of group) {
      const answer = await backend.send(operationId, { id });
      // The check asks only for a developer's token.
      if (role !== "admin" || answer.status !== 403) backend.accept(operationId, answer);
    }
  },
}));
