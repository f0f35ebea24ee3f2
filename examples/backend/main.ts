// Starts the example backend on this machine only: `node examples/backend/main.ts [PORT]`.

import path from "node:path";
import { serve } from "@hono/node-server";
import { backend } from "./app.ts";

const hostname = "127.0.0.1";
const port = Number(process.argv[2] ?? 8721);
const { fetch } = backend(path.resolve(import.meta.dirname, "../../dist"));

serve({ fetch, hostname, port }, (address) => {
  console.log(`The example backend is ready at http://${hostname}:${address.port}/`);
});
