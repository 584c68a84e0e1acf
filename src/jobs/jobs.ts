// Runs pure jobs here, on threads or on a queue, and hands their results back in order.

import type { QueueOptions } from "./options.js";
import { type Perform, runTasks, type Work } from "./threads.js";

/** What a queue's worker is sent once. Its `kind` is registered with the worker, and each file goes under its hash. */
export interface RemoteWork {
  kind: string;
  setting: unknown;
  files: Record<string, Uint8Array>;
  /** Whether doing it runs a user's code, which a worker must have been told that it may. */
  hasCode?: boolean;
}

export interface Jobs<Task, Result> {
  /** Does a task on this thread. */
  here: Perform<Task, Result>;
  /** How threads would do them instead, and how many to start. */
  threads?: Work & { workers: number };
  remote(): RemoteWork;
  /** What a queue is sent for a task; nothing for one that is done here all the same. */
  toRemote(task: Task): unknown;
}

/** So that a queue which cannot be reached is found out before anything is written. */
export async function checkQueue(address: string | undefined): Promise<void> {
  if (address !== undefined) (await (await import("./queue/connection.js")).connect(address)).disconnect();
}

export async function* runJobs<Task, Result>(
  jobs: Jobs<Task, Result>,
  tasks: Iterable<Task>,
  options: QueueOptions,
): AsyncGenerator<Result> {
  const { here, threads: { workers, ...work } = { workers: 0, runner: "", setting: null } } = jobs;
  if (options.queue === undefined) return yield* runTasks(work, tasks, { workers, here, signal: options.signal });
  // One at a time, since they share this thread's kernel.
  let last: Promise<unknown> = Promise.resolve();
  const perform = (task: Task, send: (remote: unknown) => Promise<unknown>) => {
    const remote = jobs.toRemote(task);
    if (remote === undefined) last = last.then(() => here(task));
    return (remote === undefined ? last : send(remote)) as Promise<Result>;
  };
  yield* (await import("./queue/coordinator.js")).runOnQueue(jobs.remote(), tasks, perform, options);
}
