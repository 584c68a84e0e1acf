// Living within `ulimit -v`, which clusters set. It counts address space that is reserved and never
// touched: by default 10 GiB for each WebAssembly memory, and 600 MB for each thread.

import type { ResourceLimits } from "node:worker_threads";
import { readSystemFile } from "./cores.js";

/** A limit this high holds a hundred guarded memories, which run faster. */
const AMPLE_BYTES = 2 ** 40;
/** Left for JavaScript's own heaps, since V8 aborts the process when one cannot grow. */
const MARGIN_BYTES = 512 * 2 ** 20;
/** For a thread's code, stack, malloc arena and JavaScript heap. */
const THREAD_BYTES = 192 * 2 ** 20;

const limit = Number(/^Max address space +(\d+)/m.exec(readSystemFile("/proc/self/limits"))?.[1] ?? Infinity);

export const isAddressSpaceLimited = limit < AMPLE_BYTES;

/** The bytes that may still be reserved. */
export function freeAddressSpace(): number {
  if (!isAddressSpaceLimited) return Infinity;
  const reserved = 1024 * Number(/^VmSize:\s+(\d+)/m.exec(readSystemFile("/proc/self/status"))?.[1]);
  return Math.max(0, limit - reserved - MARGIN_BYTES);
}

/** As many of the `wanted` new threads as there is room for, which may be none. No result depends on it. */
export const affordableWorkers = (wanted: number, kernelBytesEach = 0) =>
  Math.min(wanted, Math.floor(freeAddressSpace() / (THREAD_BYTES + kernelBytesEach)));

/** For each thread, V8 would let short-lived objects fill 200 MB, and reserve 512 MB for compiled JavaScript. */
export const WORKER_LIMITS: ResourceLimits = {
  maxYoungGenerationSizeMb: 12,
  ...(isAddressSpaceLimited && { codeRangeSizeMb: 32 }),
};
