// Creates a kernel's memory. In Node this is done through node/memory.ts, which heeds `ulimit -v`.

import { LIMITS } from "../config/limits.js";

export const PAGE_BYTES = 65_536;

/** A shared memory never moves, so all the address space that it may grow into is reserved at once. */
export const reserveMemory = (bytes: number) =>
  new WebAssembly.Memory({ initial: 1, maximum: Math.ceil(bytes / PAGE_BYTES), shared: true });

/** `expectedBytes` gives a generous guess at what it will hold. It is only asked where address space is short. */
export const createMemory = (_expectedBytes?: () => number) => reserveMemory(LIMITS.memoryBytes);
