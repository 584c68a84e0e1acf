import { readFileSync } from "node:fs";
import type { Build } from "../kernel.js";

export { createMemory } from "./memory.js";

const modules = new Map<Build, WebAssembly.Module>();

export const kernelBytes = (build: Build) => readFileSync(new URL(`../kernel-${build}.wasm`, import.meta.url));

/** Compiled once per process; threads that are handed the module share its optimised code. */
export function loadKernel(build: Build): WebAssembly.Module {
  const module = modules.get(build) ?? new WebAssembly.Module(kernelBytes(build));
  modules.set(build, module);
  return module;
}
