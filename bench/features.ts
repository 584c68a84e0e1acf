// Everything else that users wait for: through the library, in a browser, and on a queue.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { replay, report, scenarios, sweep, VectorEnv, verify } from "salticid";
import { compare, type Figure, rateOf } from "./measure.js";

async function timed(name: string, work: () => unknown): Promise<Figure> {
  const started = performance.now();
  await work();
  return { name, value: (performance.now() - started) / 1000, unit: "s" };
}

export async function* library(scratch: string): AsyncGenerator<Figure> {
  for (const envs of [1, 4096, 100_000]) {
    const env = await VectorEnv.create({ envs, threads: 1 });
    env.reset();
    let bytes: Uint8Array = new Uint8Array();
    yield await timed(`snapshot of ${envs} envs`, () => {
      bytes = env.snapshot();
    });
    yield await timed(`restore of ${envs} envs`, () => VectorEnv.restore(bytes, { threads: 1 }));
  }
  const largest = { map: { pool: 0, width: 256, height: 256 }, vision_range: 32 };
  yield await timed("create, 256×256 with vision 32", () => VectorEnv.create({ world: largest }));
  const out = mkdtempSync(join(scratch, "study"));
  yield await timed("16 cells of 10,000 seeds", () =>
    sweep({ grid: { noise: ["none", "low", "medium", "high"], food_count: "1..4" } }, { out }),
  );
  yield await timed("their report", () => report(out));
  yield await timed("their verification", () => verify(out));
  yield await timed("23 scenarios, with both baselines", () => scenarios({ policy: "trained" }));
  yield await timed("replay of 10,000 frames", async () => {
    for await (const _ of replay({ policy: "trained", max_ticks: 10_000 }, { seed: 3 }));
  });
}

/** Resolves once it has printed something that matches. */
async function start(pattern: RegExp, command: string, ...args: string[]): Promise<[ChildProcess, string]> {
  const child = spawn(command, args);
  for (let text = ""; ;) {
    text += (await Promise.race([child.stdout, child.stderr].map((stream: Readable) => once(stream, "data"))))[0];
    const found = pattern.exec(text);
    if (found) return [child, found[0]];
  }
}

export async function* browser(): AsyncGenerator<Figure> {
  const { chromium } = await import("playwright-core");
  const [server, url] = await start(/http:\S+/, process.execPath, "dist/cli/main.js", "view");
  const running = await chromium.launch({
    executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  });
  try {
    for (const policy of ["forager", "trained", "circuit (arbitrary-mapping)"]) {
      const page = await running.newPage();
      yield await timed(`open a whole episode of ${policy}`, async () => {
        await page.goto(`${url}#a.policy=${policy}&step=120`);
        await page.waitForSelector("#a[data-return]");
      });
      const back = () => page.evaluate("for (let step = 0; step < 30; step++) document.getElementById('back').click()");
      yield await timed("then scrub back 30 steps", back);
    }
  } finally {
    await running.close();
    server.kill();
  }
}

export async function* queue(scratch: string): AsyncGenerator<Figure> {
  const address = "redis://127.0.0.1:7439";
  const [redis] = await start(/Ready to accept/, "redis-server", "--port", "7439", "--bind", "127.0.0.1", "--save", "");
  const worker = () =>
    start(/taking jobs/, process.execPath, "dist/cli/main.js", "worker", "--threads=1", "--queue", address);
  const workers = [await worker(), await worker()];
  const out = () => mkdtempSync(join(scratch, "out"));
  try {
    const rate = (...flags: string[]) => rateOf("sweep", "--seeds=0..1999999", "--out", out(), ...flags);
    yield compare(
      "two one-thread workers",
      () => rate("--queue", address),
      "two local threads",
      () => rate("--threads=2"),
    );

    // A sweep this large has chunks of the greatest size.
    const [controller, chunks] = [new AbortController(), { first: 10, last: 40 }];
    const usedByRedis = () => {
      const info = execFileSync("redis-cli", ["-p", "7439", "info"], { encoding: "utf8" });
      const field = (name: string) => Number(new RegExp(`^${name}:(\\S+)`, "m").exec(info)?.[1]);
      return { seconds: field("used_cpu_sys") + field("used_cpu_user"), megabytes: field("used_memory_peak") / 1e6 };
    };
    const marks: { own: number; redis: number; time: number }[] = [];
    let done = -1;
    const onProgress = () => {
      if (++done !== chunks.first && done !== chunks.last) return;
      const { user, system } = process.cpuUsage();
      marks.push({ own: (user + system) / 1e6, redis: usedByRedis().seconds, time: performance.now() / 1000 });
      if (done === chunks.last) controller.abort();
    };
    await sweep({ seeds: "0..99999999" }, { queue: address, out: out(), signal: controller.signal, onProgress }).catch(
      (error) => {
        if (!controller.signal.aborted) throw error;
      },
    );
    const each = (key: "own" | "redis" | "time") =>
      (1000 * ((marks[1]?.[key] ?? 0) - (marks[0]?.[key] ?? 0))) / (chunks.last - chunks.first);
    yield { name: "a worker's time for a chunk", value: workers.length * each("time"), unit: "ms" };
    yield { name: "the coordinator's CPU for a chunk", value: each("own"), unit: "ms" };
    yield { name: "Redis's CPU for a chunk", value: each("redis"), unit: "ms" };
    yield { name: "Redis's peak memory", value: usedByRedis().megabytes, unit: "MB" };
  } finally {
    for (const child of [...workers.map(([own]) => own), redis]) child.kill("SIGKILL");
  }
}
