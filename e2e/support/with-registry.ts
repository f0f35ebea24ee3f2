// The `test` for specs whose backend reads a stand-in for the MCP registry.

import { Registry } from "../fixtures/registry.ts";
import { test as base } from "./test.ts";

export const test = base.extend<{ registry: Registry }>({
  registry: async ({ upstreams }, use) => {
    const registry = new Registry();
    registry.url = new URL(await upstreams.serve(registry.listener)).origin;
    await use(registry);
  },
  settings: ({ registry }, use) => use({ TOOLYARD_REGISTRY_URL: registry.url }),
});
