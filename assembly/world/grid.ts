// Cells, and the offsets between them.
//
// A cell is a pointer to its record. Records lie in cell order (by x, then y), and columns are
// padded to twice their height, so the difference of two pointers names one offset. Offset records
// have the same size, which makes that difference an address.

import { addressOf, newValues, Values } from "../support/arrays";

export const CELL_BYTES = 32;

/** The first three are also the kinds of ground; a shelter's ground is open. */
export enum Terrain {
  open,
  clutter,
  narrow,
  entrance,
  inside,
  deep,
  wall,
  /** Blocks walking, but not sight or smell. */
  gap,
}

/** @inline */
export function isWalkable(terrain: Terrain): bool {
  return terrain < Terrain.wall;
}

export const GROUND_KINDS = 3;
export const TERRAIN_SLOTS = 8;

/** Flags for what may start on a cell. */
export enum Spawn {
  food = 1,
  predator = 2,
  spider = 4,
}

@unmanaged
export class Cell {
  x: u8;
  y: u8;
  terrain: u8;
  ground: u8;
  spawn: u8;
  /** Bit n is set if the spider can take action n from here and move. */
  spiderExits: u8;
  /** Sets of neighbours: those a predator can walk on, and those on open ground. */
  predatorExits: u8;
  openExits: u8;
  /** Position in cell order. */
  index: u16;
  /** To the nearest deep cell, or to the nearest shelter cell on a map without one. */
  homeDistance: u16;
  /** Position among the map's food cells, and among its entrances, where this is one. */
  foodIndex: u16;
  entranceIndex: u16;
  nearestEntrance: Cell;
  /** Where a predator would search for a spider last seen here. */
  probe: Cell;
  sheltered: bool;
  private padding: u32;

  @inline shifted(shift: i32): Cell {
    return changetype<Cell>(changetype<usize>(this) + shift);
  }
}

export const NO_CELL = changetype<Cell>(0);

/** The way from one cell to another. */
@unmanaged
export class Offset {
  /** As a share of the map's width and height. */
  x: f64;
  y: f64;
  /** The same, ready to copy into a percept. */
  signalX: f32;
  signalY: f32;
  /** Manhattan, in cells. */
  distance: u16;
  /** See `rankOf`. Offsets beyond the range of any sight share one last rank. */
  rank: u16;
  /** The set of neighbours that lie closer to the far end. */
  closer: u8;
  /** The far end as a set of neighbours: empty unless the distance is 1. */
  neighbour: u8;

  @inline get signals(): usize {
    return changetype<usize>(this) + offsetof<Offset>("signalX");
  }
}

/** Sorts offsets by distance, then by the cell order of the far end. */
export function rankOf(dx: i32, dy: i32): i32 {
  const distance = abs(dx) + abs(dy);
  if (distance == 0) return 0;
  return ranksWithin(distance - 1) + max(0, 2 * (dx + distance) - 1) + i32(dy > 0);
}

/** @inline */
export function ranksWithin(radius: i32): i32 {
  return 2 * radius * (radius + 1) + 1;
}

@unmanaged
export class CellList {
  count: i32;

  @inline get cells(): Values<Cell> {
    return changetype<Values<Cell>>(changetype<usize>(this) + 4);
  }

  push(cell: Cell): void {
    this.cells.set(this.count++, cell);
  }
}

export function newCellList(capacity: i32): CellList {
  return changetype<CellList>(addressOf(newValues<u32>(capacity + 1)));
}
