// The real backend, with its own data folder, by itself or behind nginx, or as two replicas.

import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import type { BrowserContext } from "@playwright/test";
import { Api } from "./api.ts";
import { Child } from "./child.ts";
import { HOST, unusedPort } from "./loopback.ts";
import { NGINX_READY, type NginxSetUp, SUB_PATH, startNginx } from "./nginx.ts";
import { Postgres } from "./postgres.ts";
import { programs } from "./programs.ts";

export type Deployment = "direct" | NginxSetUp;
export type Role = "viewer" | "developer" | "admin";
export type Settings = Record<string, string>;

/** As deploy/nginx-replicas.conf names them. A backend that is alone counts as the first. */
type Replica = "a" | "b";

export const PASSWORD = "correct horse battery";

export class Toolyard {
  /** The console's address, ending in a slash. */
  url = "";
  readonly adminToken = randomUUID();
  readonly #folder = mkdtempSync(path.join(tmpdir(), "toolyard-e2e-"));
  readonly dataDir = path.join(this.#folder, "data");
  #settings: Settings = {};
  /** What each backend has besides. */
  readonly #ownSettings = new Map<Replica, Settings>([["a", {}]]);
  /** Every process so far. */
  readonly #children: Child[] = [];
  readonly #backends = new Map<Replica, Child>();
  /** The replicas' database. */
  postgres: Postgres | undefined;

  /** The REST API, with an admin's rights. */
  get api(): Api {
    return new Api(this.url, this.adminToken);
  }

  /** What the backend, and nginx if there is one, have printed. */
  get output(): string {
    return this.#children.map((child) => child.output).join("");
  }

  async start(deployment: Deployment, settings: Settings): Promise<void> {
    const nowhere = `http://${HOST}:${await unusedPort()}`;
    this.#settings = {
      TOOLYARD_LISTEN: `${HOST}:0`,
      TOOLYARD_DATA_DIR: this.dataDir,
      TOOLYARD_ADMIN_TOKEN: this.adminToken,
      TOOLYARD_REGISTRY_URL: nowhere,
      TOOLYARD_GOOGLE_TOKEN_URL: nowhere,
      ...settings,
    };
    if (deployment === "nginx-replicas") await this.#prepareReplicas();
    if (deployment !== "direct") await this.#startNginx(deployment);
    this.url = (await this.#startAll()).replace(/\/?$/, "/");
    // A restart keeps the address, so that open pages carry on.
    if (deployment === "direct") this.#settings.TOOLYARD_LISTEN = new URL(this.url).host;
  }

  /** Stops the backend and starts it again on the same data, with any settings changed. */
  async restart(options: { settings?: Settings; signal?: NodeJS.Signals } = {}): Promise<void> {
    await Promise.all([...this.#backends.values()].map((child) => child.stop(options.signal)));
    Object.assign(this.#settings, options.settings);
    await this.#startAll();
  }

  async stopReplica(name: Replica, signal?: NodeJS.Signals): Promise<void> {
    await this.#backends.get(name)?.stop(signal);
  }

  /** Gives the address that it prints. */
  startReplica(name: Replica): Promise<string> {
    // A developer's own settings, such as a database address, must never reach a test.
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("TOOLYARD_"));
    const env = {
      ...Object.fromEntries(inherited),
      ...this.#settings,
      ...this.#ownSettings.get(name),
    };
    const backend = new Child(programs.toolyard, ["serve"], { cwd: this.#folder, env });
    this.#backends.set(name, backend);
    this.#children.push(backend);
    return backend.printed(/Toolyard is ready at (\S+)\s/);
  }

  /** The link that makes the first admin, which is printed while there are no users. */
  async setupLink(): Promise<string> {
    const backend = this.#backends.get("a");
    if (!backend) throw new Error("The backend has not been started.");
    return backend.printed(/(http\S+\/setup#\S+)\s/);
  }

  /** Signs a browser in as the user who is named after `role`, adding that user if need be. */
  async signIn(context: BrowserContext, role: Role): Promise<void> {
    const credentials = { username: role, password: PASSWORD };
    const users: { username: string }[] = (await this.api.get("users")).items;
    if (!users.some((user) => user.username === role)) {
      await this.api.post("users", { ...credentials, role });
    }
    await context.request.post(`${this.url}api/v1/session`, {
      data: credentials,
      headers: { origin: new URL(this.url).origin },
      failOnStatusCode: true,
    });
  }

  async dispose(): Promise<void> {
    try {
      await Promise.all(this.#children.map((child) => child.stop()));
    } finally {
      await this.postgres?.dispose();
      rmSync(this.#folder, { recursive: true, force: true, maxRetries: 5 });
    }
  }

  async #prepareReplicas(): Promise<void> {
    this.postgres = await Postgres.start();
    this.#settings.TOOLYARD_DATABASE_URL = this.postgres.url;
    this.#settings.TOOLYARD_MASTER_KEY ??= randomUUID();
    this.#ownSettings.set("a", { TOOLYARD_REPLICA: "a" });
    this.#ownSettings.set("b", { TOOLYARD_REPLICA: "b", TOOLYARD_DATA_DIR: `${this.dataDir}-b` });
  }

  async #startNginx(setUp: NginxSetUp): Promise<void> {
    // Each must know the other's port before it starts.
    const port = await unusedPort();
    const backendPorts = [];
    for (const settings of this.#ownSettings.values()) {
      backendPorts.push(await unusedPort());
      settings.TOOLYARD_LISTEN = `${HOST}:${backendPorts.at(-1)}`;
    }
    this.#settings.TOOLYARD_PUBLIC_URL = `http://${HOST}:${port}${SUB_PATH}`;
    const folder = path.join(this.#folder, "nginx");
    const nginx = startNginx({ setUp, folder, port, backendPorts });
    this.#children.push(nginx);
    await nginx.printed(NGINX_READY);
  }

  async #startAll(): Promise<string> {
    const names = [...this.#ownSettings.keys()];
    const [url = ""] = await Promise.all(names.map((name) => this.startReplica(name)));
    return url;
  }
}
