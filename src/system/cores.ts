// How many threads this process can keep busy.

import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";

/** What the system says in one of its own files; nothing where it has no such file. */
export function readSystemFile(path: string): string {
  try {
    return readFileSync(path, "latin1");
  } catch {
    return "";
  }
}

/** In cores. "max" (cgroup v2), −1 (v1) and a missing file all mean that there is no quota. */
function quotaOf(group: string): number {
  const read = (name: string) => readSystemFile(join(group, name));
  const [quota, period] = (read("cpu.max") || `${read("cpu.cfs_quota_us")} ${read("cpu.cfs_period_us")}`).split(" ");
  const cores = Number(quota) / Number(period);
  return cores > 0 ? cores : Infinity;
}

/** The tightest CPU quota, in cores, of this process's control group and those above it. */
export function cpuQuota(root = "/"): number {
  const memberships = readSystemFile(join(root, "proc/self/cgroup")).matchAll(/^\d+:(|(?:.*,)?cpu(?:,.*?)?):(\/.*)$/gm);
  // A container may see its own group at the top, under none of the names that lead to it.
  const groups = [...memberships].flatMap(([, controllers = "", path = ""]) =>
    path.split("/").map((_, depth, names) => join(root, "sys/fs/cgroup", controllers, ...names.slice(0, depth + 1))),
  );
  return Math.min(...groups.map(quotaOf));
}

let cores: number | undefined;

/** The default number of threads: within the CPU affinity, and within any container's quota. */
export function availableCores(): number {
  cores ??= Math.min(availableParallelism(), Math.ceil(cpuQuota()));
  return cores;
}
