// Creates a kernel's memory, within the address space that the process is allowed.

import { LIMITS } from "../../config/limits.js";
import { SalticidError } from "../../errors.js";
import { freeAddressSpace, isAddressSpaceLimited } from "../../system/address-space.js";
import { PAGE_BYTES, reserveMemory } from "../memory.js";
import { collectGarbage } from "./garbage.js";

/** Beyond what it is expected to hold, a memory takes this share of the free space. The rest is for other threads'. */
const SHARE = 1 / 16;
const LEAST_BYTES = 2 ** 22;

/**
 * V8 puts 10 GiB of guard pages around a 32-bit memory, unless Node was started with
 * `--disable-wasm-trap-handler`, which a library cannot see to. It puts none around a 64-bit memory,
 * and Node 20 lets a 32-bit module import one, provided that the module checks its own bounds.
 */
const avoidsGuards = isAddressSpaceLimited && process.versions.node.startsWith("20.");

// This must come before any kernel is compiled.
if (avoidsGuards)
  process.getBuiltinModule("node:v8").setFlagsFromString("--wasm-enforce-bounds-checks --experimental-wasm-memory64");

/** Only a module can ask for one: `(module (memory (export "m") i64 1 pages shared))`. */
function reserveUnguardedMemory(bytes: number): WebAssembly.Memory {
  const pages = Math.ceil(bytes / PAGE_BYTES);
  const header = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  const maximumInLeb128 = [(pages & 0x7f) | 0x80, ((pages >> 7) & 0x7f) | 0x80, pages >> 14];
  const memorySection = [5, 6, 1, 0b111, 1, ...maximumInLeb128];
  const exportSection = [7, 5, 1, 1, "m".charCodeAt(0), 2, 0];
  const module = new WebAssembly.Module(Uint8Array.of(...header, ...memorySection, ...exportSection));
  return new WebAssembly.Instance(module).exports.m as WebAssembly.Memory;
}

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
    return avoidsGuards ? reserveUnguardedMemory(bytes) : reserveMemory(bytes);
  } catch (cause) {
    const remedy = isAddressSpaceLimited
      ? `raise \`ulimit -v\`${avoidsGuards ? "" : ", or set NODE_OPTIONS=--disable-wasm-trap-handler"}`
      : "close some batches, or use fewer threads";
    throw new SalticidError("OUT_OF_MEMORY", `could not reserve address space for the kernel; ${remedy}`, { cause });
  }
}
