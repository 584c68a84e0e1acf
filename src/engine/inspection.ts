// Views into a slot's senses, for debugging. None of them is a signal.

import { LIMITS } from "../config/limits.js";
import { keysOf } from "../config/parsing.js";
import type { SlotHandle } from "./arena.js";
import { Signal, Slot, Visibility, World } from "./generated/layout.js";
import type { Heap } from "./heap.js";

export type PerceptionCategory = "direct" | "trace" | "delayed" | "uncertain";
export type PerceptionCategories = Record<"food" | "shelter" | "predator", PerceptionCategory>;

/** `row` holds every signal of the slot's last observation. */
export function categorise({ heap, world, address }: SlotHandle, row: Float32Array): PerceptionCategories {
  const signal = (name: keyof typeof Signal) => row[Signal[name]] as number;
  const staleness = Math.min(heap.read(world.address, World.delay), heap.read(address, Slot.steps));
  const delayed = staleness > 0 && ((heap.read(address, Slot.recentOrients) >> (staleness - 1)) & 1) === 0;
  const scanAge = signal("foveal_scan_age");
  const justScanned = scanAge < 1 && scanAge * Math.max(1, world.config.perception.max_scan_age) < 1.5;
  const categoryOf = (target: keyof PerceptionCategories): PerceptionCategory => {
    if (signal(`${target}_certainty`) > 0.5 && justScanned) return "direct";
    if (signal(`${target}_trace_strength`) > 0) return "trace";
    return delayed ? "delayed" : "uncertain";
  };
  return { food: categoryOf("food"), shelter: categoryOf("shelter"), predator: categoryOf("predator") };
}

/** Each field is indexed [y][x], and free of noise. */
export interface SenseFields {
  /** The map of the episode under way. */
  terrain: string[];
  visibility: (keyof typeof Visibility)[][];
  /** How sure the spider would be of something on that cell. */
  certainty: number[][];
  /** The strength that a spider on that cell would smell. */
  food_smell: number[][];
  predator_smell: number[][];
}

const MOST_CELLS = LIMITS.mapSide ** 2;
const scratchOf = new WeakMap<Heap, Float32Array>();

export function surveySenses({ heap, kernel, world, address }: SlotHandle): SenseFields {
  const scratch = scratchOf.get(heap) ?? heap.array(Float32Array, 4 * MOST_CELLS);
  scratchOf.set(heap, scratch);
  const at = (field: number) => scratch.byteOffset + 4 * field * MOST_CELLS;
  kernel.surveySenses(address, at(0), at(1), at(2), at(3));
  const rows = (field: number) =>
    world.config.map.terrain.map(({ length }, y) =>
      Array.from(heap.array(Float32Array, length, at(field) + 4 * y * length)),
    );
  const zones = keysOf(Visibility);
  return {
    terrain: [...world.config.map.terrain],
    visibility: rows(0).map((row) => row.map((zone) => zones[zone] ?? "outside")),
    certainty: rows(1),
    food_smell: rows(2),
    predator_smell: rows(3),
  };
}
