// What a process has used, as Linux counts it.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";

/** The unit of the times in /proc. */
const TICK_MICROSECONDS = 10_000;

/** The id of the process that this one started last. */
export function newestChild(): number {
  return Number(execFileSync("pgrep", ["--newest", "--parent", String(process.pid)]));
}

/** User and system time of all its threads, and of none of its children. */
export function cpuMicroseconds(pid: number): number {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  const [user, system] = stat.slice(stat.lastIndexOf(")")).split(" ").slice(12);
  return (Number(user) + Number(system)) * TICK_MICROSECONDS;
}

export function residentMebibytes(pid: number): number {
  return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

export function descriptors(pid: number): number {
  return readdirSync(`/proc/${pid}/fd`).length;
}

/** A backend's children, dead or alive, and whatever works in a folder below its data folder. */
export function processesOf(backend: number, dataDir: string): number[] {
  const belongs = (pid: string) => {
    try {
      const parent = /PPid:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
      return Number(parent) === backend || readlinkSync(`/proc/${pid}/cwd`).startsWith(dataDir);
    } catch {
      // It has just ended, or is someone else's.
      return false;
    }
  };
  const all = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return all.filter(belongs).map(Number);
}
