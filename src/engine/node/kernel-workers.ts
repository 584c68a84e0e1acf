// Threads that work in one arena, each through its own instance of the kernel.

import type { Arena } from "../arena.js";
import type { WorkShape } from "./work-queue.js";
import { WorkerGroup } from "./worker-group.js";

export interface SharedKernel {
  source: string;
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  /** One for each helper. */
  workspaces: number[];
  work: object;
}

/** The module at `source` exports `performer`, which makes of a kernel and `work` the function that does a slice. */
export async function startWorkers({ heap, kernel, module }: Arena, shape: WorkShape, source: URL, work: object) {
  const workspaces = Array.from({ length: shape.threads - 1 }, () => heap.allocate(kernel.workspaceBytes()));
  const shared: SharedKernel = { source: source.href, module, memory: heap.memory, workspaces, work };
  const perform = (await import(source.href)).performer(kernel, work);
  const group = await WorkerGroup.start(new URL("./helper.js", import.meta.url), shape, shared);
  return { threads: group.threads, run: (job: number) => group.run(job, perform), close: () => group.close() };
}

export type KernelWorkers = Awaited<ReturnType<typeof startWorkers>>;
