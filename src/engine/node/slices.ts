// How a batch is cut up between threads.

import type { Job } from "../batch.js";
import type { Kernel } from "../kernel.js";

export const JOBS: readonly Job[] = ["stepSlots", "resetSlots"];

/** What a helper thread needs to join a batch. */
export interface SharedBatch {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  batch: number;
  envs: number;
  sliceSlots: number;
  /** One for each helper. */
  workspaces: number[];
}

/** Small enough to even out the threads' finish; a multiple of 64, so that no two share a cache line. */
export function sliceSlotsFor(envs: number, threads: number): number {
  return 64 * Math.min(16, Math.ceil(envs / (threads * 32 * 64)));
}

export function performer(
  kernel: Kernel,
  { batch, envs, sliceSlots }: SharedBatch,
): (job: number, slice: number) => void {
  const jobs = JOBS.map((name) => kernel[name]);
  return (job, slice) => jobs[job]?.(batch, slice * sliceSlots, Math.min(envs, (slice + 1) * sliceSlots));
}
