// Runs tasks side by side, and hands their results back in order.

import { setImmediate } from "node:timers/promises";
import { messageOf, SalticidError } from "../errors.js";
import type { Plan } from "./plan/plan.js";
import type { Player } from "./player.js";
import { type Task, type TaskResult, TaskRunner } from "./task.js";
import type { Reply } from "./worker.js";

export interface Workforce {
  /** 0 keeps the work on the calling thread. */
  workers: number;
  signal?: AbortSignal | undefined;
  player?: Player | undefined;
}

async function* runHere(plan: Plan, tasks: Iterable<Task>, { signal, player }: Workforce): AsyncGenerator<TaskResult> {
  const runner = new TaskRunner(plan, player);
  for (const task of tasks) {
    await setImmediate();
    signal?.throwIfAborted();
    yield await runner.run(task);
  }
}

async function* runOnWorkers(
  plan: Plan,
  tasks: Iterable<Task>,
  { workers, signal }: Workforce,
): AsyncGenerator<TaskResult> {
  const { Piscina } = await import("piscina");
  const pool = new Piscina<Task, Reply>({
    filename: new URL("./worker.js", import.meta.url).href,
    workerData: plan,
    execArgv: [],
    minThreads: workers,
    maxThreads: workers,
  });
  // The first failure ends the run, wherever in the order it falls.
  const failure = new AbortController();
  const ended = signal ? AbortSignal.any([signal, failure.signal]) : failure.signal;
  const fail = (cause: unknown) =>
    failure.abort(new SalticidError("WORKER_FAILED", `a worker thread failed: ${messageOf(cause)}`, { cause }));
  const stop = () => void pool.destroy();
  pool.on("error", fail);
  ended.addEventListener("abort", stop);

  const start = async (task: Task) => {
    const reply = await pool.run(task).catch(fail);
    if (reply && "code" in reply) failure.abort(new SalticidError(reply.code, reply.message));
    return reply && "result" in reply ? reply.result : undefined;
  };
  const pending: ReturnType<typeof start>[] = [];
  const oldest = async () => {
    const result = await pending.shift();
    ended.throwIfAborted();
    return result as TaskResult;
  };
  try {
    for (const task of tasks) {
      ended.throwIfAborted();
      pending.push(start(task));
      // Enough to keep every worker busy, and few enough to keep memory flat.
      if (pending.length > 2 * workers) yield await oldest();
    }
    while (pending.length > 0) yield await oldest();
  } finally {
    ended.removeEventListener("abort", stop);
    await pool.destroy();
  }
}

export const runTasks = (plan: Plan, tasks: Iterable<Task>, workforce: Workforce): AsyncGenerator<TaskResult> =>
  (workforce.workers === 0 ? runHere : runOnWorkers)(plan, tasks, workforce);
