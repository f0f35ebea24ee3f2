// The `test` that every spec imports: Playwright's, with a backend, upstreams and the guard.

import { test as base, expect } from "@playwright/test";
import { Upstreams } from "../fixtures/upstreams.ts";
import { ExampleBackend } from "./example-backend.ts";
import { Guard } from "./guard.ts";
import { type Deployment, type Role, type Settings, Toolyard } from "./toolyard.ts";

export { checkAccessibility } from "./accessibility.ts";
export { PASSWORD } from "./toolyard.ts";
export { expect };

export interface Fixtures {
  /** Which backend `toolyard` is. The `example` project sets it, for the tests tagged `@core`. */
  backend: "toolyard" | "example";
  /** How the console is served. Set it with `test.use`. */
  deployment: Deployment;
  /** More environment variables for the backend. Set them with `test.use`. */
  settings: Settings;
  toolyard: Toolyard;
  /** Signs the test's browser in. */
  signIn: (role: Role) => Promise<void>;
  upstreams: Upstreams;
  guard: Guard;
}

export const test = base.extend<Fixtures>({
  backend: ["toolyard", { option: true }],
  deployment: ["direct", { option: true }],
  settings: [{}, { option: true }],

  // Asking for `upstreams` makes them outlive the backend that is connected to them.
  toolyard: async ({ backend, deployment, settings, upstreams: _ }, use, testInfo) => {
    const toolyard: Toolyard = backend === "example" ? new ExampleBackend() : new Toolyard();
    try {
      await toolyard.start(deployment, settings);
      await use(toolyard);
    } finally {
      await toolyard.dispose();
    }
    if (testInfo.status !== testInfo.expectedStatus) {
      await testInfo.attach("backend output", { body: toolyard.output });
    }
    expect(toolyard.output, "the backend's output").not.toContain("panicked at");
  },

  // Addresses without a leading slash, such as "secrets", then work under every deployment.
  baseURL: ({ toolyard }, use) => use(toolyard.url),

  signIn: ({ toolyard, context }, use) => use((role) => toolyard.signIn(context, role)),

  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads dependencies from this pattern.
  upstreams: async ({}, use) => {
    const upstreams = new Upstreams();
    await use(upstreams);
    await upstreams.dispose();
  },

  guard: [
    async ({ toolyard, page }, use) => {
      const guard = new Guard(toolyard.url);
      await guard.watch(page.context());
      await use(guard);
      expect(await guard.verdict(), "what the browser met").toEqual([]);
    },
    { auto: true },
  ],
});
