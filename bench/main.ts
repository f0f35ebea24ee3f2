// Runs the benchmarks that are named on the command line, and prints their figures as Markdown.

import assert from "node:assert/strict";
import { cpus, loadavg } from "node:os";
import { activity, activityOnPostgres } from "./activity.ts";
import { importing } from "./import.ts";
import { lint } from "./lint.ts";
import { list } from "./list.ts";
import { load } from "./load.ts";
import { react } from "./react.ts";
import { relay } from "./relay.ts";
import { type Figure, type Report, rounded, row, table } from "./report.ts";
import { result } from "./result.ts";
import { scale, scaleOnPostgres } from "./scale/index.ts";
import { Scope } from "./scope.ts";
import { script } from "./script.ts";
import { soak } from "./soak.ts";
import { start } from "./start.ts";
import { wander } from "./wander.ts";

type Benchmark = (scope: Scope, report: Report) => Promise<void>;

/** crates/xtask/src/bench.rs knows the same names, with the peers that each needs. */
const BENCHMARKS: Record<string, Benchmark> = {
  list,
  load,
  script,
  lint,
  import: importing,
  relay,
  start,
  react,
  result,
  activity,
  scale,
  async postgres(scope, report) {
    await Scope.run((scope) => scaleOnPostgres(scope, report));
    await activityOnPostgres(scope, report);
  },
  async soak(scope, report) {
    await Scope.run((scope) => soak(scope, report));
    await wander(scope, report);
  },
};

const figures: Figure[] = [];
const machine = `${cpus().length} cores (${cpus()[0]?.model}), Node ${process.versions.node}`;
const busy = `load average ${rounded(loadavg()[0] ?? 0)} at the start`;

for (const name of process.argv.slice(2)) {
  const benchmark = BENCHMARKS[name];
  assert(benchmark, `There is no benchmark named ${name}.`);
  console.error(`\n== ${name}`);
  const report: Report = (figure) => {
    figures.push(figure);
    console.error(row(figure));
  };
  // A wrong reply fails the command, but does not hide the other benchmarks' figures.
  await Scope.run((scope) => benchmark(scope, report)).catch((error) => {
    console.error(error);
    process.exitCode = 1;
  });
}
console.log(`\nMeasured on ${machine}, ${busy}.\n\n${table(figures)}`);
