// What a cluster or a container allows: address space, CPU quotas and memory.

import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { sweep } from "salticid";
import { describe, expect, test } from "vitest";
import { cpuQuota } from "../dist/system/cores.js";
import { fileWith, MAIN, open, scratch } from "./support";

const script = (body) => ["--input-type=module", "-e", `import { sweep, VectorEnv } from "salticid"; ${body}`];

describe.runIf(process.platform === "linux")("under ulimit -v", () => {
  const limited = (gigabytes, ...args) =>
    spawnSync("sh", ["-c", `ulimit -v ${gigabytes * 1e6}; exec "$@"`, "-", process.execPath, ...args], {
      encoding: "utf8",
    });
  const library = (body) => ["--disable-wasm-trap-handler", ...script(body)];

  test.each([2, 8])("of %i GB, the command sweeps on eight threads", async (gigabytes) => {
    const flags = ["--seeds", "0..24999", "--policy", "stay", "--threads", "8", "--json"];
    const { stdout, stderr } = limited(gigabytes, MAIN, "sweep", ...flags);
    expect(stderr).toBe("");
    expect(JSON.parse(stdout).digest).toBe((await sweep({ seeds: "0..24999", policy: "stay" })).digest);
  });

  test("of 8 GB, the library steps on eight threads, beside other batches and after many", async () => {
    const { stdout, stderr } = limited(
      8,
      ...library(`
        for (let count = 0; count < 6; count++) await (await VectorEnv.create({ envs: 100_000, threads: 1 })).close();
        const others = [];
        while (others.length < 4) others.push(await VectorEnv.create());
        const env = await VectorEnv.create({ envs: 4096, threads: 8 });
        env.reset({ seed: 1 });
        for (let tick = 0; tick < 9; tick++) env.step(Array(4096).fill(tick));
        console.log(env.threads, env.observations.reduce((sum, value) => sum + value));`),
    );
    const env = await open({ envs: 4096 });
    env.reset({ seed: 1 });
    for (let tick = 0; tick < 9; tick++) env.step(Array(4096).fill(tick));
    expect(stdout + stderr).toBe(`8 ${env.observations.reduce((sum, value) => sum + value)}\n`);
  });

  test("a batch that cannot fit is refused", () => {
    const body = "await VectorEnv.create({ envs: 2e6 }).catch((error) => console.log(error.code, error.message))";
    const { status, stdout } = limited(3, ...library(body));
    expect(stdout).toMatch(/^OUT_OF_MEMORY .*ulimit -v/);
    expect(status).toBe(0);
  });
});

test("closed batches are freed, and a view that is kept stays valid", () => {
  const { stdout, stderr } = spawnSync(
    process.execPath,
    script(`
      const buffers = [];
      async function openAndClose() {
        const env = await VectorEnv.create({ envs: 30_000, threads: 1 });
        env.rewards[0] = 7;
        buffers.push(new WeakRef(env.rewards.buffer));
        await env.close();
        return env.rewards;
      }
      const alive = () => buffers.filter((buffer) => buffer.deref()).length;
      const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
      const kept = await openAndClose();
      for (let count = 0; count < 6; count++) await openAndClose().then(() => pause(0));
      const atOnce = alive();
      await pause(1100);
      console.log(atOnce, alive(), kept[0]);`),
    { encoding: "utf8" },
  );
  expect(stdout + stderr).toBe("2 1 7\n");
});

const V1 = "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n0::/\n";
const v1 = (group, quota) => ({
  [`${group}/cpu.cfs_quota_us`]: `${quota}\n`,
  [`${group}/cpu.cfs_period_us`]: "100000\n",
});

test.each([
  ["cgroup v2", "0::/\n", { "cpu.max": "250000 100000\n" }, 2.5],
  ["cgroup v2, with none", "0::/\n", { "cpu.max": "max 100000\n" }, Infinity],
  ["a parent group", "0::/pod/job\n", { "pod/cpu.max": "100000 50000\n", "pod/job/cpu.max": "800000 100000\n" }, 2],
  ["cgroup v1, seen from the host", V1, { ...v1("cpu,cpuacct", -1), ...v1("cpu,cpuacct/docker/abc", 50000) }, 0.5],
  ["cgroup v1, seen from a container", V1, v1("cpu,cpuacct", 300000), 3],
  ["a system without control groups", "", {}, Infinity],
])("the CPU quota of %s", (_, membership, groups, cores) => {
  const root = scratch();
  const files = Object.entries(groups).map(([name, text]) => [`sys/fs/cgroup/${name}`, text]);
  for (const [name, text] of [["proc/self/cgroup", membership], ...files]) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    fileWith(name, text, root);
  }
  expect(cpuQuota(root)).toBe(cores);
});
