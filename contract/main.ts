// The contract check's command line: `npm run contract -- URL`.

import { parseArgs } from "node:util";
import { check, type Options, THIS_MACHINE } from "./run.ts";

const USAGE = `Checks that a backend keeps the contract in openapi.json.

Usage: npm run contract -- URL [--host ADDRESS]

  URL             The API's address, such as http://127.0.0.1:8720/api/v1
  --host ADDRESS  This machine's address, when the backend runs on another or in a container.
                  The check serves an MCP server there for the backend to call.
  TOOLYARD_TOKEN  A variable with a developer's bearer token, if the backend needs one`;

const LOOPBACK = ["127.0.0.1", "localhost", "[::1]"];

function options(): Options {
  const { values, positionals } = parseArgs({
    options: { host: { type: "string" }, help: { type: "boolean", short: "h" } },
    allowPositionals: true,
  });
  const base = positionals.length === 1 ? URL.parse(positionals.join()) : null;
  if (values.help || !base || !/^https?:$/.test(base.protocol)) throw new Error(USAGE);
  if (!values.host && !LOOPBACK.includes(base.hostname)) {
    throw new Error(`Pass --host with the address at which ${base.hostname} reaches this machine.`);
  }
  const interruption = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) {
    // `on`, because npm passes on the Ctrl-C that this process has already had from the terminal.
    process.on(signal, () => interruption.abort(new Error("Stopped, after cleaning up.")));
  }
  const token = process.env.TOOLYARD_TOKEN?.trim() ?? "";
  return { base, token, host: values.host ?? THIS_MACHINE, signal: interruption.signal };
}

try {
  let [passed, failed] = [0, 0];
  for await (const { feature, name, faults } of check(options())) {
    console.log(`${faults.length > 0 ? "FAIL" : "ok  "}  ${feature}: ${name}`);
    for (const fault of faults) console.log(`        ${fault}`);
    if (faults.length > 0) failed++;
    else passed++;
  }
  console.log(`\n${passed} passed, ${failed} failed`);
  process.exitCode = failed > 0 ? 1 : 0;
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 2;
}
