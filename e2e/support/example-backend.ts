// The backend in `examples/backend`, in the real one's place. It serves the same `dist/`.

import path from "node:path";
import { Child } from "./child.ts";
import { root } from "./programs.ts";
import { Toolyard } from "./toolyard.ts";

const MAIN = path.join(root, "examples/backend/main.ts");

export class ExampleBackend extends Toolyard {
  readonly #child = new Child(process.execPath, ["--experimental-strip-types", MAIN, "0"]);

  override get output(): string {
    return this.#child.output;
  }

  override async start(): Promise<void> {
    this.url = await this.#child.printed(/is ready at (\S+)\s/);
  }

  /** It has no sign-in: everyone is a developer. */
  override async signIn(): Promise<void> {}

  override async dispose(): Promise<void> {
    await Promise.all([this.#child.stop(), super.dispose()]);
  }
}
