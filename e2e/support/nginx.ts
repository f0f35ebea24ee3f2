// Runs nginx with one of the files in deploy/, included the way the docs show.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { Child } from "./child.ts";
import { HOST } from "./loopback.ts";
import { programs, root } from "./programs.ts";

export type NginxSetUp = "nginx-proxy" | "nginx-static" | "nginx-replicas";

/** Where the files put the console. */
export const SUB_PATH = "/tools/mcp/";

interface Options {
  setUp: NginxSetUp;
  folder: string;
  port: number;
  backendPorts: number[];
}

/** What goes into the `http` block. */
function site({ setUp, port, backendPorts }: Options): string {
  const file = `${root}/deploy/${setUp}.conf`;
  const listen = `listen ${HOST}:${port};`;
  if (setUp === "nginx-replicas") {
    const address = (_: string, number: string) => `${HOST}:${backendPorts[Number(number) - 1]}`;
    const text = readFileSync(file, "utf8")
      .replace(/10\.0\.0\.(\d):8720/g, address)
      .replace(/# Your listen.*/, listen);
    const servers = [...text.matchAll(/^\s*server (\S+:\d+)/gm)].map(([, server]) => server);
    const isLocal = servers.every((server) => server?.startsWith(`${HOST}:`));
    if (!isLocal || !text.includes(listen)) throw new Error(`${file} has other example addresses.`);
    return text;
  }
  return `upstream toolyard { server ${HOST}:${backendPorts[0]}; }
      server {
        ${listen}
        set $toolyard_dist "${root}/dist";
        include "${file}";
      }`;
}

export function startNginx(options: Options): Child {
  const { folder } = options;
  const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
  mkdirSync(folder);
  writeFileSync(
    path.join(folder, "nginx.conf"),
    `daemon off;
    # One process stays the test's own user, who can read the checkout.
    master_process off;
    pid nginx.pid;
    error_log stderr notice;
    events {}
    http {
      access_log off;
      ${scratch.map((name) => `${name}_temp_path ${name};`).join("\n")}
      ${site(options)}
    }`,
  );
  return new Child(programs.nginx, ["-e", "stderr", "-p", folder, "-c", "nginx.conf"]);
}

/** nginx logs this once its socket is open. */
export const NGINX_READY = /using the ".+" event method/;
