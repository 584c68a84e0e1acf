// The cells that predators patrol toward.

import { addressOf, newRecords, newValues, Records, Values } from "../support/arrays";
import { Cell, CellList, newCellList, Spawn, Terrain } from "../world/grid";
import { World } from "../world/world";

/** Eight cells, one to each 16-bit lane. */
@unmanaged
export class PatrolGroup {
  x: v128;
  y: v128;
  index: v128;
  /** All ones where the ground is not open. */
  rough: v128;
  /** All ones past the last cell. */
  missing: v128;
  private firstCells: v128;
  private lastCells: v128;

  @inline get cells(): Values<Cell> {
    return changetype<Values<Cell>>(addressOf(this) + offsetof<PatrolGroup>("firstCells"));
  }
}

@unmanaged
export class PatrolCells {
  groups: Records<PatrolGroup>;
  groupCount: i32;
}

export function buildPatrolCells(world: World): PatrolCells {
  const list = listPatrolCells(world);
  const table = newRecords<PatrolCells>(1).at(0);
  table.groupCount = (list.count + 7) >> 3;
  table.groups = newRecords<PatrolGroup>(table.groupCount);
  for (let at = 0; at < 8 * table.groupCount; at++) {
    const group = table.groups.at(at >> 3);
    const lane = addressOf(group) + 2 * usize(at & 7);
    store<i16>(lane, -i32(at >= list.count), offsetof<PatrolGroup>("missing"));
    if (at >= list.count) continue;
    const cell = list.cells.get(at);
    group.cells.set(at & 7, cell);
    store<i16>(lane, cell.x, offsetof<PatrolGroup>("x"));
    store<i16>(lane, cell.y, offsetof<PatrolGroup>("y"));
    store<i16>(lane, cell.index, offsetof<PatrolGroup>("index"));
    store<i16>(lane, -i32(cell.ground != Terrain.open), offsetof<PatrolGroup>("rough"));
  }
  return table;
}

/**
 * The predator cells that can ever be picked as the farthest from something, in cell order.
 *
 * The farthest free cell by Manhattan distance is the last one toward some corner. Predators hold
 * at most one cell each, so it lies on the outermost diagonals that have one cell more than there
 * are predators. Open ground may be preferred, so it is counted apart from the rest.
 */
function listPatrolCells(world: World): CellList {
  const diagonals = world.width + world.height - 1;
  const counts = newValues<i32>(8 * diagonals);
  for (let index = 0; index < world.cellCount; index++) {
    const cell = world.cellByIndex(index);
    for (let corner = 0; corner < 4 && (cell.spawn & Spawn.predator) != 0; corner++) {
      const counted = countsFor(counts, diagonals, cell, corner);
      const diagonal = distanceToCorner(world, cell, corner);
      counted.set(diagonal, counted.get(diagonal) + 1);
    }
  }
  const list = newCellList(world.cellCount);
  for (let index = 0; index < world.cellCount; index++) {
    const cell = world.cellByIndex(index);
    for (let corner = 0; corner < 4 && (cell.spawn & Spawn.predator) != 0; corner++) {
      const counted = countsFor(counts, diagonals, cell, corner);
      let furtherOut = 0;
      for (let diagonal = distanceToCorner(world, cell, corner) - 1; diagonal >= 0; diagonal--) {
        furtherOut += counted.get(diagonal);
      }
      if (furtherOut > world.predator_count) continue;
      list.push(cell);
      break;
    }
  }
  return list;
}

function countsFor(counts: Values<i32>, diagonals: i32, cell: Cell, corner: i32): Values<i32> {
  return counts.from((2 * corner + i32(cell.ground == Terrain.open)) * diagonals);
}

function distanceToCorner(world: World, cell: Cell, corner: i32): i32 {
  return (corner & 1 ? world.width - 1 - cell.x : i32(cell.x)) + (corner & 2 ? world.height - 1 - cell.y : i32(cell.y));
}
