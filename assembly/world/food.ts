// Placing food.

import { addressOf, Values } from "../support/arrays";
import { when } from "../support/numbers";
import { StreamName } from "../support/random";
import { Cell, NO_CELL, Spawn } from "./grid";
import { hasRespawnCells, Slot } from "./slot";
import { surveyFood } from "./survey";
import { World } from "./world";

/** Running sums are trusted while the free cells keep this share of the weight; less is lost in rounding. */
const LEAST_FREE_SHARE = 1e-4;

/** Takes the food under the spider out of the list, and appends a new one. */
export function replaceEatenFood(slot: Slot, world: World): void {
  const food = slot.food;
  const last = world.food_count - 1;
  let index = 0;
  while (food.get(index) != slot.cell) index++;
  for (; index < last; index++) food.set(index, food.get(index + 1));
  const named = hasRespawnCells(slot) ? pickRespawnCell(slot, world, last) : NO_CELL;
  food.set(last, named != NO_CELL ? named : pickFoodCell(slot, world, last));
  surveyFood(slot, world);
}

/** Whether the spider, or one of the first `placed` foods, is on a cell. */
function isTaken(slot: Slot, placed: i32, cell: Cell): bool {
  for (let index = 0; index < placed; index++) if (slot.food.get(index) == cell) return true;
  return cell == slot.cell;
}

function isFreeForRespawn(slot: Slot, world: World, placed: i32, cell: Cell): bool {
  for (let index = 0; index < world.predator_count; index++) if (slot.predators.at(index).cell == cell) return false;
  return !isTaken(slot, placed, cell);
}

function pickRespawnCell(slot: Slot, world: World, placed: i32): Cell {
  const list = slot.respawnCells;
  let free = 0;
  for (let index = 0; index < list.count; index++)
    free += i32(isFreeForRespawn(slot, world, placed, list.cells.get(index)));
  if (free == 0) return NO_CELL;
  let skipped = slot.stream(StreamName.spawn).index(free);
  let index = 0;
  while (!isFreeForRespawn(slot, world, placed, list.cells.get(index)) || skipped-- > 0) index++;
  return list.cells.get(index);
}

/** A free food cell, likelier the nearer it is to the entrance nearest the spider. */
export function pickFoodCell(slot: Slot, world: World, placed: i32): Cell {
  const draw = slot.stream(StreamName.spawn).unit();
  const found = addressOf(world.foodWeightSums) != 0 ? searchFoodCells(slot, world, placed, draw) : NO_CELL;
  return found != NO_CELL ? found : scanFoodCells(slot, world, placed, draw);
}

/** @inline */
function weightOf(slot: Slot, world: World, cell: Cell): f64 {
  return world.foodWeights.get(world.distance(slot.cell.nearestEntrance, cell));
}

/** The first free cell at which the running sum of chances exceeds the draw. */
function scanFoodCells(slot: Slot, world: World, placed: i32, draw: f64): Cell {
  const candidates = world.foodCells;
  const mix = world.spawn_uniform_mix;
  let total = 0.0;
  let free = 0;
  for (let index = 0; index < candidates.count; index++) {
    if (isTaken(slot, placed, candidates.cells.get(index))) continue;
    total += weightOf(slot, world, candidates.cells.get(index));
    free++;
  }
  let cell = NO_CELL;
  for (let index = 0, sum = 0.0; index < candidates.count && sum <= draw; index++) {
    if (isTaken(slot, placed, candidates.cells.get(index))) continue;
    cell = candidates.cells.get(index);
    sum += (1 - mix) * (weightOf(slot, world, cell) / total) + mix / free;
  }
  return cell;
}

/**
 * The cell that the scan would find, by bisecting running sums that count taken cells too. The
 * draw is raised by the chances of the taken cells it passes, until it passes no more of them.
 * Gives no cell where rounding could make a difference.
 */
function searchFoodCells(slot: Slot, world: World, placed: i32, draw: f64): Cell {
  const count = world.foodCells.count;
  const sums = world.foodWeightSums.from(i32(slot.cell.nearestEntrance.entranceIndex) * count);
  const freeWeight = sums.get(count - 1) - takenUpTo(slot, world, placed, count, 1, 0);
  if (freeWeight < LEAST_FREE_SHARE * sums.get(count - 1)) return NO_CELL;
  const perWeight = (1 - world.spawn_uniform_mix) / freeWeight;
  const perCell =
    world.spawn_uniform_mix > 0 ? world.spawn_uniform_mix / (count - takenUpTo(slot, world, placed, count, 0, 1)) : 0;

  let passed = 0.0;
  while (true) {
    const index = bisect(sums, count, perWeight, perCell, draw + passed);
    const nowPassed = takenUpTo(slot, world, placed, index, perWeight, perCell);
    if (nowPassed <= passed)
      return isTaken(slot, placed, world.foodCells.cells.get(index)) ? NO_CELL : world.foodCells.cells.get(index);
    passed = nowPassed;
  }
}

/** The first index whose running sum of chances exceeds `limit`, or else the last. @inline */
function bisect(sums: Values<f64>, count: i32, perWeight: f64, perCell: f64, limit: f64): i32 {
  let first = 0;
  for (let span = count; span > 1; span -= span >> 1) {
    const middle = first + (span >> 1);
    first = select(middle, first, perWeight * sums.get(middle - 1) + perCell * middle <= limit);
  }
  return first;
}

/** The summed chances of the taken food cells, up to and including the one at `last`. */
function takenUpTo(slot: Slot, world: World, placed: i32, last: i32, perWeight: f64, perCell: f64): f64 {
  let sum = 0.0;
  for (let index = 0; index <= placed; index++) {
    const cell = select(slot.food.get(index), slot.cell, index < placed);
    const counts = (cell.spawn & Spawn.food & u8(i32(cell.foodIndex) <= last)) != 0;
    sum += when(counts, perWeight * weightOf(slot, world, cell) + perCell);
  }
  return sum;
}
