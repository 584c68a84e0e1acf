// How a batch is cut up between threads.

import { writeSync } from "node:fs";
import type { Job } from "../batch.js";
import type { Kernel } from "../kernel.js";

export const JOBS: readonly Job[] = ["stepSlots", "resetSlots"];

/** A place in an open file that is kept equal to the observations, for another process to map. */
export interface Mirror {
  file: number;
  offset: number;
}

export function writeAll(file: number, bytes: Uint8Array, offset: number): void {
  for (let done = 0; done < bytes.length;)
    done += writeSync(file, bytes, done, Math.min(2 ** 30, bytes.length - done), offset + done);
}

/** What a helper thread needs to join a batch. */
export interface SharedBatch {
  memory: WebAssembly.Memory;
  batch: number;
  envs: number;
  sliceSlots: number;
  /** The observations' address, and the bytes in a row of them. */
  rows: { address: number; bytes: number };
  mirror: Mirror | undefined;
}

/** Small enough to even out the threads' finish; a multiple of 64, so that no two share a cache line. */
export function sliceSlotsFor(envs: number, threads: number, mirrored: boolean): number {
  // A mirrored slice costs a system call.
  const slicesEach = mirrored ? 8 : 32;
  return 64 * Math.min(16, Math.ceil(envs / (threads * slicesEach * 64)));
}

export function performer(
  kernel: Kernel,
  { memory, batch, envs, sliceSlots, rows, mirror }: SharedBatch,
): (job: number, slice: number) => void {
  const jobs = JOBS.map((name) => kernel[name]);
  const rowsOf = Array.from({ length: mirror ? Math.ceil(envs / sliceSlots) : 0 }, (_, slice) => {
    const first = slice * sliceSlots;
    return new Uint8Array(
      memory.buffer,
      rows.address + first * rows.bytes,
      Math.min(sliceSlots, envs - first) * rows.bytes,
    );
  });
  return (job, slice) => {
    jobs[job]?.(batch, slice * sliceSlots, Math.min(envs, (slice + 1) * sliceSlots));
    // Each thread copies out its own rows, while they are still in its cache.
    if (mirror) writeAll(mirror.file, rowsOf[slice] as Uint8Array, mirror.offset + slice * sliceSlots * rows.bytes);
  };
}
