// One thread's instance of the kernel.

import { drawnWorldsOf } from "../config/drawn-worlds.js";
import { extensionsIn } from "../config/extensions.js";
import { hasMechanics } from "../config/mechanics.js";
import type { World } from "../config/world.js";
import type { Exports } from "./generated/layout.js";
import type { Heap } from "./heap.js";

/** The targets of asconfig.json. All but the last two are the world, built from one source, and give the same results. */
export const BUILDS = [
  "lone",
  "quiet",
  "lone-noisy",
  "noisy",
  "lone-inner",
  "inner",
  "mechanics",
  "full",
  "spiking",
  "hexapod",
] as const;
export type Build = (typeof BUILDS)[number];

export type Kernel = Exports;

/** The fastest build that can run these worlds. */
export function buildFor(given: readonly World[], rewardComponents: boolean): Build {
  const worlds = given.flatMap(drawnWorldsOf);
  // The spawn mix needs no draws of its own.
  const isNoisy = ({ noise: { spawn: _, ...noise }, motor_delay, gust_depth }: World) =>
    motor_delay + gust_depth > 0 ||
    Object.values(noise).some((section) => Object.values(section).some((value) => value > 0));
  if (rewardComponents || worlds.some(({ rules }) => rules === "biong")) return "full";
  if (worlds.some((world) => hasMechanics(world) || world.predators.length === 0 || world.extensions.retina))
    return worlds.some(isNoisy) ? "full" : "mechanics";
  const areSeveral = worlds.some(({ predators }) => predators.length > 1);
  if (extensionsIn(worlds).length > 0) return worlds.some(isNoisy) ? "full" : areSeveral ? "inner" : "lone-inner";
  if (worlds.some(isNoisy)) return areSeveral ? "noisy" : "lone-noisy";
  return areSeveral ? "quiet" : "lone";
}

/** A thread that joins another's heap is told where its `workspace` is. */
export function instantiate(module: WebAssembly.Module, heap: Heap, workspace?: number): Kernel {
  const host = { allocate: (bytes: number) => heap.allocate(bytes >>> 0) };
  const kernel = new WebAssembly.Instance(module, { env: { memory: heap.memory }, host }).exports as unknown as Kernel;
  kernel.useWorkspace(workspace ?? heap.allocate(kernel.workspaceBytes()));
  return kernel;
}
