// The same bundle is served correctly by the binary, by the binary behind nginx, and by nginx.

import { existsSync } from "node:fs";
import { root } from "./support/programs.ts";
import { expect, test } from "./support/test.ts";

const CSP =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; " +
  "img-src 'self' data: blob:; media-src data: blob:; connect-src 'self'; worker-src 'self'; " +
  "base-uri 'self'; form-action 'self'; frame-ancestors 'none'";

const FIRST_LOAD = {
  "console.css": "text/css",
  "console.js": "text/javascript",
  "console.wasm": "application/wasm",
};

const DEPLOYMENTS = [
  { deployment: "direct", base: "/", encodings: ["br", "gzip"] },
  { deployment: "nginx-proxy", base: "/tools/mcp/", encodings: ["br", "gzip"] },
  { deployment: "nginx-static", base: "/tools/mcp/", encodings: ["gzip"] },
] as const;

async function assetsFolder(request) {
  const html = await (await request.get("")).text();
  return /<meta name="toolyard-assets" content="(assets\/[0-9a-f]+\/)">/.exec(html)[1];
}

for (const { deployment, base, encodings } of DEPLOYMENTS) {
  test.describe(deployment, () => {
    test.use({ deployment });

    test("the page has its base and a strict policy, and is never cached", async ({ request }) => {
      const response = await request.get("");
      expect(response.headers()).toMatchObject({
        "content-type": expect.stringContaining("text/html"),
        "content-security-policy": CSP,
        "cache-control": "no-cache",
        "x-content-type-options": "nosniff",
      });
      expect(await response.text()).toContain(`<base href="${base}">`);
    });

    test("a first load is the page and three assets", async ({ page, request, toolyard }) => {
      const loaded = [];
      page.on("request", (sent) => loaded.push(sent.url().replace(toolyard.url, "")));
      await page.goto("./");
      await expect(page.getByRole("heading", { level: 1 })).toBeVisible();

      const folder = await assetsFolder(request);
      // A release asks for the rest of its code once the page is shown.
      const files = loaded.filter((url) => !/^api\/v1\/|split_deferred/.test(url)).sort();
      expect(files).toEqual(["", ...Object.keys(FIRST_LOAD).map((name) => folder + name)]);
    });

    test("assets have their type and are cached for good", async ({ request }) => {
      const folder = await assetsFolder(request);
      for (const [name, type] of Object.entries(FIRST_LOAD)) {
        expect((await request.get(folder + name)).headers()).toMatchObject({
          "content-type": expect.stringContaining(type),
          "content-security-policy": CSP,
          "cache-control": "public, max-age=31536000, immutable",
        });
      }
    });

    test("assets are sent compressed to those who accept that", async ({ request }) => {
      const wasm = `${await assetsFolder(request)}console.wasm`;
      test.skip(!existsSync(`${root}/dist/${wasm}.br`), "only a release bundle is compressed");
      const get = (encoding) => request.get(wasm, { headers: { "accept-encoding": encoding } });
      const plain = await get("identity");
      expect(plain.headers()["content-encoding"]).toBeUndefined();
      for (const encoding of encodings) {
        const packed = await get(encoding);
        expect(packed.headers()["content-encoding"]).toBe(encoding);
        expect(packed.headers().vary).toMatch(/accept-encoding/i);
        expect((await packed.body()).equals(await plain.body())).toBe(true);
      }
    });

    test("a missing asset or call is a 404, never the page", async ({ request }) => {
      for (const path of ["assets/0000/console.js", "api/v1/nothing"]) {
        const response = await request.get(path);
        expect(response.status()).toBe(404);
        expect(response.headers()["cache-control"] ?? "").not.toContain("immutable");
      }
    });

    test("a deep link opens, and reloads signed in", async ({ page, signIn, toolyard }) => {
      await signIn("developer");
      await page.goto("servers/new");
      await page.reload();
      await expect(page.getByRole("heading", { level: 1 })).toHaveText("New server");
      await expect(page).toHaveURL(`${toolyard.url}servers/new`);
      const session = await page.evaluate(async () => (await fetch("api/v1/session")).json());
      expect(session.user.username).toBe("developer");
    });

    test("a call's progress arrives before the call ends", async ({ toolyard }) => {
      const args = ["-c", "echo still working >&2; exec sleep 600"];
      const body = { transport: { type: "stdio", command: "sh", args } };
      const accept = "application/x-ndjson";
      const response = await toolyard.api.send("POST", "test-runs/tools", body, accept);
      let received = "";
      for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
        received += text;
        if (received.includes("still working")) break;
      }
      expect(received).toContain("still working");
      expect(received).not.toContain('"problem"');
    });

    test("a call of several megabytes goes through", async ({ toolyard, upstreams }) => {
      const transport = { type: "streamable_http", url: await upstreams.echo() };
      const note = "x".repeat(5_000_000);
      const call = { transport, tool: "echo", arguments: { note } };
      const { result } = await toolyard.api.post("test-runs/call", call);
      expect(result.structuredContent.note.length).toBe(note.length);
    });

    if (base !== "/") {
      test("the address without its last slash leads to the console", async ({ request }) => {
        const response = await request.get(`${base.slice(0, -1)}?q=a`, { maxRedirects: 0 });
        expect(response.headers().location).toBe(`${base}?q=a`);
      });
    }
  });
}
