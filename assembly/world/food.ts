// Placing food.

import { addressOf } from "../support/arrays";
import { StreamName } from "../support/random";
import { routeToGoal } from "./goal";
import { Cell, NO_CELL } from "./grid";
import { spreadPlume } from "./plume";
import { hasRespawnCells, Slot } from "./slot";
import { surveyFood } from "./survey";
import { TakenCells } from "./taken";
import { scratchTaken } from "./workspace";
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
  food.set(last, named != NO_CELL ? named : pickFoodCell(slot, world, last, listTaken(slot, world, last)));
  surveyFood(slot, world);
  traceFood(slot, world);
}

/** Works out the paths that lead to the food. @inline */
export function traceFood(slot: Slot, world: World): void {
  if (world.hasPlume) spreadPlume(slot, world);
  if (world.hasGoal && world.goal_shaping > 0) routeToGoal(slot, world);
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

/** Places every food of a new episode. */
export function placeFood(slot: Slot, world: World): void {
  const taken = listTaken(slot, world, 0);
  for (let index = 0; index < world.food_count; index++) {
    const cell = pickFoodCell(slot, world, index, taken);
    slot.food.set(index, cell);
    taken.add(cell, weightOf(slot, world, cell));
  }
}

/** The food cells under the spider and under the first `placed` foods. */
function listTaken(slot: Slot, world: World, placed: i32): TakenCells {
  const taken = scratchTaken();
  const count = world.foodCells.count;
  const sums = world.foodWeightSums;
  taken.clear(addressOf(sums) == 0 ? sums : sums.from(i32(slot.cell.nearestEntrance.entranceIndex) * count), count);
  taken.add(slot.cell, weightOf(slot, world, slot.cell));
  for (let index = 0; index < placed; index++)
    taken.add(slot.food.get(index), weightOf(slot, world, slot.food.get(index)));
  return taken;
}

/** A free food cell, likelier the nearer it is to the entrance nearest the spider. */
function pickFoodCell(slot: Slot, world: World, placed: i32, taken: TakenCells): Cell {
  const draw = slot.stream(StreamName.spawn).unit();
  const found = addressOf(taken.sums) != 0 ? searchFoodCells(world, taken, draw) : NO_CELL;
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
 * The cell that the scan would find, from running sums that count taken cells too. One bisection
 * finds the two taken cells that it lies between, and another the cell. Gives no cell where
 * rounding could make a difference.
 * @inline
 */
function searchFoodCells(world: World, taken: TakenCells, draw: f64): Cell {
  const count = world.foodCells.count;
  const sums = taken.sums;
  const freeWeight = sums.get(count - 1) - taken.at(taken.count).takenWeight;
  if (freeWeight < LEAST_FREE_SHARE * sums.get(count - 1)) return NO_CELL;
  const perWeight = (1 - world.spawn_uniform_mix) / freeWeight;
  const perCell = world.spawn_uniform_mix > 0 ? world.spawn_uniform_mix / (count - taken.count) : 0;

  let passed = 0;
  for (let span = taken.count + 1; span > 1; span -= span >> 1) {
    const middle = passed + (span >> 1);
    const entry = taken.at(middle);
    const chance = perWeight * entry.freeWeight + perCell * (entry.position + 1 - middle);
    passed = select(middle, passed, chance <= draw);
  }
  const limit = draw + perWeight * taken.at(passed).takenWeight + perCell * passed;
  const end = taken.at(passed + 1).position;
  let first = taken.at(passed).position + 1;
  for (let span = end - first; span > 1; span -= span >> 1) {
    const middle = first + (span >> 1);
    first = select(middle, first, perWeight * sums.get(middle - 1) + perCell * middle <= limit);
  }
  return first < end ? world.foodCells.cells.get(first) : NO_CELL;
}
