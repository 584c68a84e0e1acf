// Where the spider spends its ticks.

import type { World } from "../config/world.js";
import { Cell, Slot } from "../engine/generated/layout.js";
import type { Observer } from "./policy.js";

/** Each is a list of the map's rows, with the ticks that ended in each cell. */
export interface Occupancy {
  day: number[][];
  night: number[][];
}

export const sizeOf = ({ map }: World) =>
  "pool" in map ? map : { width: map.terrain[0]?.length ?? 0, height: map.terrain.length };

/** Two counts for each cell, by day and by night, row after row. */
export const newOccupancy = (world: World) => new Float64Array(2 * sizeOf(world).width * sizeOf(world).height);

export function countInto(counts: Float64Array, world: World): Observer {
  const { width } = sizeOf(world);
  return ({ steps, slot: { heap, address } }) => {
    if (steps === 0) return;
    const cell = heap.read(address, Slot.cell);
    (counts[
      2 * (heap.read(cell, Cell.y) * width + heap.read(cell, Cell.x)) + heap.read(address, Slot.night)
    ] as number)++;
  };
}

export function occupancyOf(counts: Float64Array, world: World): Occupancy {
  const { width, height } = sizeOf(world);
  const grid = (night: number) =>
    Array.from({ length: height }, (_, y) =>
      Array.from({ length: width }, (_, x) => counts[2 * (y * width + x) + night] as number),
    );
  return { day: grid(0), night: grid(1) };
}
