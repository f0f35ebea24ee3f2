// Where the checkout and the programs that the tests start are.

import { existsSync } from "node:fs";
import path from "node:path";

export const root = path.resolve(import.meta.dirname, "../..");

// Debian keeps nginx in a folder that only root has on PATH.
const folders = [...(process.env.PATH ?? "").split(path.delimiter), "/usr/sbin"];

function find(setting: string, ...names: [string, ...string[]]): string {
  const candidates = names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const found = process.env[setting] ?? candidates.find((file) => existsSync(file));
  if (found === undefined) {
    const [name] = names;
    throw new Error(`The browser tests need ${name}: install it, or set ${setting} to its path.`);
  }
  return found;
}

export const programs = {
  chromium: find("CHROMIUM_BIN", "chromium", "chromium-browser", "google-chrome"),
  nginx: find("NGINX_BIN", "nginx"),
  openssl: find("OPENSSL_BIN", "openssl"),
  toolyard: path.resolve(root, process.env.TOOLYARD_BIN ?? "target/debug/toolyard"),
};

/** Finds PostgreSQL itself, and says so when there is none. */
export const postgresScript = path.join(root, "crates/testing/postgres.sh");
