// Creates a kernel's memory, within the address space that the process is allowed.

import { LIMITS } from "../../config/limits.js";
import { SalticidError } from "../../errors.js";
import { freeAddressSpace, isAddressSpaceLimited } from "../../system/address-space.js";
import { reserveMemory } from "../memory.js";
import { collectGarbage } from "./garbage.js";

/** Beyond what it is expected to hold, a memory takes this share of the free space. The rest is for other threads'. */
const SHARE = 1 / 16;
const LEAST_BYTES = 2 ** 22;

let isFirst = true;

function affordableBytes(expectedBytes: number): number {
  // This thread's earlier memories may be garbage by now.
  if (!isFirst) collectGarbage();
  isFirst = false;
  const free = freeAddressSpace();
  return Math.max(LEAST_BYTES, Math.min(LIMITS.memoryBytes, free, expectedBytes + SHARE * free));
}

/** `expectedBytes` gives a generous guess at what it will hold. It is only asked where address space is short. */
export function createMemory(expectedBytes = () => 0): WebAssembly.Memory {
  const bytes = isAddressSpaceLimited ? affordableBytes(expectedBytes()) : LIMITS.memoryBytes;
  try {
    return reserveMemory(bytes);
  } catch (cause) {
    const remedy = isAddressSpaceLimited
      ? "raise `ulimit -v`, or set NODE_OPTIONS=--disable-wasm-trap-handler"
      : "close some batches, or use fewer threads";
    throw new SalticidError("OUT_OF_MEMORY", `could not reserve address space for the kernel; ${remedy}`, { cause });
  }
}
