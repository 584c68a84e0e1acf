// Builds the records of cells and offsets.

import { newValues, Values } from "../support/arrays";
import { allocate } from "../support/host";
import { Action, directionOfAction, directionOfNeighbour, xOf, yOf } from "../world/directions";
import { Cell, isWalkable, NO_CELL, Offset, rankOf, ranksWithin, Spawn, Terrain } from "../world/grid";
import { Medium } from "../world/paths";
import { World } from "../world/world";

/** `terrain` and `spawn` hold a byte per cell, in cell order. */
export function buildGrid(world: World, terrain: Values<u8>, spawn: Values<u8>): Cell {
  world.grid = changetype<Cell>(allocate(world.width * world.columnBytes));
  let foodCells = 0;
  let entrances = 0;
  let hasDeep = false;
  for (let index = 0; index < world.cellCount; index++) {
    const cell = world.cellByIndex(index);
    const kind = i32(terrain.get(index));
    cell.x = u8(index / world.height);
    cell.y = u8(index % world.height);
    cell.index = u16(index);
    cell.terrain = u8(kind);
    cell.ground = u8(kind <= Terrain.narrow ? kind : Terrain.open);
    cell.sheltered = kind >= Terrain.entrance && kind <= Terrain.deep;
    cell.spawn = spawn.get(index);
    if (cell.spawn & Spawn.food) cell.foodIndex = u16(foodCells++);
    if (kind == Terrain.entrance) cell.entranceIndex = u16(entrances++);
    if (kind == Terrain.deep) hasDeep = true;
  }
  const nearestEntrances = findNearest(world, Terrain.entrance, Terrain.entrance);
  const nearestHomes = findNearest(world, hasDeep ? Terrain.deep : Terrain.entrance, Terrain.deep);
  for (let index = 0; index < world.cellCount; index++) {
    const cell = world.cellByIndex(index);
    cell.nearestEntrance = world.cellByIndex(nearestEntrances.get(index) & 0xffff);
    cell.homeDistance = u16(nearestHomes.get(index) >> 16);
    if (cell.terrain != Terrain.wall) cell.probe = findProbe(world, cell);
    findExits(world, cell);
  }
  return world.grid;
}

/** @inline */
export function isPredatorGround(cell: Cell): bool {
  return i32(cell.terrain) <= Terrain.narrow;
}

/**
 * For each cell, the nearest one with a terrain from `first` to `last`, as distance × 2¹⁶ + index,
 * so that ties go by cell order. Manhattan distances spread in one sweep each way.
 */
function findNearest(world: World, first: Terrain, last: Terrain): Values<i32> {
  const step = 1 << 16;
  const height = world.height;
  const keys = newValues<i32>(world.cellCount);
  for (let index = 0; index < world.cellCount; index++) {
    const terrain = i32(world.cellByIndex(index).terrain);
    let key = terrain >= first && terrain <= last ? index : 1 << 30;
    if (index >= height) key = min(key, keys.get(index - height) + step);
    if (index % height > 0) key = min(key, keys.get(index - 1) + step);
    keys.set(index, key);
  }
  for (let index = world.cellCount - 1; index >= 0; index--) {
    let key = keys.get(index);
    if (index + height < world.cellCount) key = min(key, keys.get(index + height) + step);
    if (index % height < height - 1) key = min(key, keys.get(index + 1) + step);
    keys.set(index, key);
  }
  return keys;
}

/** The nearest cell a predator can walk on; of those, the nearest to the entrance, then on open ground. */
function findProbe(world: World, cell: Cell): Cell {
  const entrance = cell.nearestEntrance;
  let best = NO_CELL;
  let bestKey = i32.MAX_VALUE;
  for (let distance = 0; best == NO_CELL && distance < world.width + world.height; distance++) {
    for (let dx = -distance; dx <= distance; dx++) {
      for (let side = -1; side <= 1; side += 2) {
        const x = cell.x + dx;
        const y = cell.y + side * (distance - abs(dx));
        if (!world.contains(x, y) || !isPredatorGround(world.cellAt(x, y))) continue;
        const key = 2 * (abs(x - entrance.x) + abs(y - entrance.y)) + i32(world.cellAt(x, y).ground != Terrain.open);
        if (key >= bestKey) continue;
        best = world.cellAt(x, y);
        bestKey = key;
      }
    }
  }
  return best;
}

function terrainToward(world: World, cell: Cell, direction: i32): Terrain {
  const x = cell.x + xOf(direction);
  const y = cell.y + yOf(direction);
  return world.contains(x, y) ? world.cellAt(x, y).terrain : Terrain.wall;
}

function findExits(world: World, cell: Cell): void {
  for (let action = Action.MOVE_UP; action <= Action.MOVE_RIGHT; action++) {
    if (isWalkable(terrainToward(world, cell, directionOfAction(action)))) cell.spiderExits |= u8(1) << u8(action);
  }
  for (let neighbour = 0; neighbour < 4; neighbour++) {
    const terrain = terrainToward(world, cell, directionOfNeighbour(neighbour));
    if (terrain <= Terrain.narrow) cell.predatorExits |= u8(1) << u8(neighbour);
    if (terrain == Terrain.open) cell.openExits |= u8(1) << u8(neighbour);
  }
}

/** For each cell, the moves that are open in each `Medium`. Paths are found from this alone, so it is kept small. */
export function buildExits(world: World): Values<u8> {
  const exits = newValues<u8>(world.cellCount);
  for (let index = 0; index < world.cellCount; index++) {
    const cell = world.cellByIndex(index);
    let air = 0;
    for (let move = Action.MOVE_UP; move <= Action.MOVE_RIGHT; move++)
      air |= i32(terrainToward(world, cell, move) != Terrain.wall) << move;
    exits.set(index, u8((air << Medium.air) | cell.spiderExits));
  }
  return exits;
}

/** Gives the address of the zero offset. */
export function buildOffsets(world: World): usize {
  const lastX = world.width - 1;
  const lastY = world.height - 1;
  const zero = allocate((2 * lastX + 1) * world.columnBytes) + world.shift(lastX, lastY);
  for (let dx = -lastX; dx <= lastX; dx++) {
    for (let dy = -lastY; dy <= lastY; dy++) {
      const offset = changetype<Offset>(zero + world.shift(dx, dy));
      offset.x = f64(dx) / lastX;
      offset.y = f64(dy) / lastY;
      offset.signalX = f32(offset.x);
      offset.signalY = f32(offset.y);
      offset.distance = u16(abs(dx) + abs(dy));
      offset.rank = u16(min(rankOf(dx, dy), ranksWithin(world.lineRadius)));
      for (let neighbour = 0; neighbour < 4; neighbour++) {
        const direction = directionOfNeighbour(neighbour);
        if (xOf(direction) * dx + yOf(direction) * dy > 0) offset.closer |= u8(1) << u8(neighbour);
      }
      if (offset.distance == 1) offset.neighbour = offset.closer;
    }
  }
  return zero;
}
