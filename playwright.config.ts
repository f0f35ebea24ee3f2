// Settings for the browser tests, which drive the real backend in the machine's own Chromium.

import { defineConfig } from "@playwright/test";
import { programs } from "./e2e/support/programs.ts";
import type { Fixtures } from "./e2e/support/test.ts";

export default defineConfig<Fixtures>({
  testDir: "e2e",
  projects: [{ name: "toolyard" }, { name: "example", grep: /@core/, use: { backend: "example" } }],
  fullyParallel: true,
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  // Generous, because first runs install packages and machines are busy. Nothing waits for these.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    locale: "en-US",
    timezoneId: "UTC",
    actionTimeout: 30_000,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: programs.chromium,
      args: [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-gpu",
        "--disable-quic",
        "--disable-sync",
        "--no-first-run",
        "--no-proxy-server",
        // Whatever a page or the browser itself asks for, nothing leaves the machine.
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    },
  },
});
