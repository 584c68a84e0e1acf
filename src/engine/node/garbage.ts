// V8 frees a shared memory once nothing refers to it, but does not count it as a reason to collect.

/** Less than this is not worth a collection. */
const LEAST_BYTES = 32 * 2 ** 20;
/** By then the caller has usually let go of what it closed. */
const SETTLE_MS = 1000;

let collector: (() => void) | undefined;
let releasedBytes = 0;
let timer: NodeJS.Timeout | undefined;

function findCollector(): () => void {
  if (globalThis.gc) return globalThis.gc;
  // Only contexts made while the flag is set have `gc`. It stays set, as other threads may be here too.
  process.getBuiltinModule("node:v8").setFlagsFromString("--expose-gc");
  return process.getBuiltinModule("node:vm").runInNewContext("gc");
}

export function collectGarbage(): void {
  collector ??= findCollector();
  // Buffers are freed in the background, and the second collection waits for the first one's.
  collector();
  collector();
}

/** Sees to it that a memory that holds `bytes` is freed soon after its last view is dropped. Views still held stay valid. */
export function releaseMemory(bytes: number): void {
  releasedBytes += bytes;
  // A collection takes time in proportion to the program's own heap.
  if (releasedBytes < LEAST_BYTES || releasedBytes < process.memoryUsage().heapUsed) return;
  releasedBytes = 0;
  // This frees those released earlier, in a loop that lets no timer run. The timer frees this one.
  collectGarbage();
  timer = timer?.refresh() ?? setTimeout(collectGarbage, SETTLE_MS).unref();
}
