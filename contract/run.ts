// Runs the checks of every feature that a backend declares.

import { Backend } from "./backend.ts";
import { features } from "./checks/features.ts";
import { list } from "./checks/list.ts";
import { reads } from "./checks/reads.ts";
import { runs } from "./checks/runs.ts";
import { servers } from "./checks/servers.ts";
import { thirdParties } from "./checks/third-parties.ts";
import { Breach } from "./expect.ts";
import { type Check, Scene } from "./scene.ts";

const CHECKS = [...servers, ...list, ...runs, ...features, ...thirdParties, ...reads];
export const THIS_MACHINE = "127.0.0.1";

export interface Options {
  base: URL;
  token: string;
  /** This machine's address, as the backend reaches it. */
  host: string;
  /** Stops the run once the current check has cleaned up. */
  signal?: AbortSignal;
}

export interface Outcome {
  feature: string;
  name: string;
  /** Empty when the check passed. */
  faults: string[];
}

/** Throws when no check could tell anything, as with a wrong address or token. */
export async function* check({ base, token, host, signal }: Options): AsyncGenerator<Outcome> {
  const backend = new Backend(base, token);
  const scene = new Scene(backend, await declaredFeatures(backend));
  const checks = CHECKS.filter((each) => !each.needsLoopback || host === THIS_MACHINE);
  await scene.open(host);
  try {
    for (const feature of new Set(scene.features)) {
      for (const each of checks.filter((each) => each.feature === feature)) {
        signal?.throwIfAborted();
        yield { feature, name: each.name, faults: await faultsOf(each, scene) };
      }
    }
  } finally {
    await scene.close();
  }
}

async function declaredFeatures(backend: Backend): Promise<string[]> {
  const { features = [] } = await backend.call("GetCapabilities").catch((error: Error) => {
    throw new Error(`${error.message}\nGive the API's address, which usually ends in /api/v1.`);
  });
  // An empty test run does nothing, but needs a developer.
  const { status } = await backend.send("TestRunTools", { body: {} });
  if (status === 401 || status === 403) {
    throw new Error(`The backend answers ${status}. Set TOOLYARD_TOKEN to a developer's token.`);
  }
  return features;
}

async function faultsOf({ run }: Check, scene: Scene): Promise<string[]> {
  const faults = await run(scene).then(
    () => [],
    (error) => [error instanceof Breach ? error.message : String(error)],
  );
  const left = await scene.backend.cleanUp();
  return [...faults, ...left.map((path) => `${path} could not be deleted: remove it by hand`)];
}
