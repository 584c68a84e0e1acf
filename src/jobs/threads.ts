// Runs tasks side by side, and hands their results back in order.

import { setImmediate } from "node:timers/promises";
import { messageOf, SalticidError } from "../errors.js";
import { affordableWorkers, WORKER_LIMITS } from "../system/address-space.js";
import type { Reply } from "./thread-entry.js";

/** The address space to allow for a worker's own kernels. */
const KERNEL_BYTES = 320 * 2 ** 20;

export type Perform<Task, Result> = (task: Task) => Promise<Result>;

/** The module `runner` exports by default a function that is given the `setting`, and makes a `Perform`. */
export interface Work {
  runner: URL | string;
  setting: unknown;
}

export interface Workforce<Task, Result> {
  /** 0 keeps the work on the calling thread. */
  workers: number;
  signal?: AbortSignal | undefined;
  /** One that is already made, for the calling thread. */
  here?: Perform<Task, Result> | undefined;
}

export const startRunner = async <Task, Result>(
  { runner, setting }: Work,
  signal?: AbortSignal,
): Promise<Perform<Task, Result>> => (await import(String(runner))).default(setting, signal);

export interface Pool<Task, Result> {
  run: Perform<Task, Result>;
  close(): Promise<void>;
}

/** As many of those wanted as there is address space for. */
export const workersFor = (wanted: number) => Math.max(1, affordableWorkers(wanted, KERNEL_BYTES));

export async function openPool<Task, Result>(work: Work, wanted: number): Promise<Pool<Task, Result>> {
  const { Piscina } = await import("piscina");
  const workers = workersFor(wanted);
  const pool = new Piscina<Task, Reply<Result>>({
    filename: new URL("./thread-entry.js", import.meta.url).href,
    workerData: { ...work, runner: String(work.runner) },
    execArgv: [],
    resourceLimits: WORKER_LIMITS,
    minThreads: workers,
    maxThreads: workers,
  });
  // A thread that cannot even start leaves its tasks waiting, unless the pool is destroyed.
  let crash: unknown;
  pool.on("error", (error) => {
    crash = error;
    void pool.destroy();
  });
  const run = async (task: Task) => {
    const reply = await pool.run(task).catch((error) => {
      throw new SalticidError("WORKER_FAILED", `a worker thread failed: ${messageOf(crash ?? error)}`, {
        cause: crash ?? error,
      });
    });
    if ("code" in reply) throw new SalticidError(reply.code, reply.message);
    return reply.result;
  };
  return { run, close: () => pool.destroy() };
}

/** Keeps up to `window()` tasks under way. The first failure ends it, wherever in the order that falls. */
export async function* inOrder<Task, Result>(
  tasks: Iterable<Task>,
  run: Perform<Task, Result>,
  window: () => number,
  signal?: AbortSignal,
): AsyncGenerator<Result> {
  const failure = new AbortController();
  const ended = signal ? AbortSignal.any([signal, failure.signal]) : failure.signal;
  const pending: Promise<Result | undefined>[] = [];
  const start = (task: Task) => run(task).catch((error) => void failure.abort(error));
  const oldest = () =>
    new Promise<Result>((resolve, reject) => {
      const stop = () => reject(ended.reason);
      ended.throwIfAborted();
      ended.addEventListener("abort", stop);
      void pending.shift()?.then((result) => {
        ended.removeEventListener("abort", stop);
        resolve(result as Result);
      });
    });
  for (const task of tasks) {
    ended.throwIfAborted();
    pending.push(start(task));
    while (pending.length > window()) yield await oldest();
  }
  while (pending.length > 0) yield await oldest();
}

export async function* runTasks<Task, Result>(
  work: Work,
  tasks: Iterable<Task>,
  workforce: Workforce<Task, Result>,
): AsyncGenerator<Result> {
  const { signal } = workforce;
  const workers = affordableWorkers(workforce.workers, KERNEL_BYTES);
  if (workers > 0) {
    const pool = await openPool<Task, Result>(work, workers);
    try {
      // Enough to keep every worker busy, and few enough to keep memory flat.
      return yield* inOrder(tasks, pool.run, () => 2 * workers, signal);
    } finally {
      await pool.close();
    }
  }
  const run = workforce.here ?? (await startRunner<Task, Result>(work, signal));
  for (const task of tasks) {
    await setImmediate();
    signal?.throwIfAborted();
    yield await run(task);
  }
}
