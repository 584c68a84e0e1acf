// How predators choose where to step and where to patrol.

import { nthBit } from "../support/bits";
import { NOISE } from "../support/features";
import { Stream, StreamName } from "../support/random";
import { Cell, NO_CELL, Terrain } from "./grid";
import { Predator, Slot } from "./slot";
import { Surroundings, World } from "./world";

const HELD = i32.MAX_VALUE;

/** The predator stream, at its true position. */
export function predatorStream(slot: Slot): Stream {
  const stream = slot.stream(StreamName.predator);
  for (let owed = slot.skippedDraws; owed > 0; owed--) stream.next();
  slot.skippedDraws = 0;
  return stream;
}

/**
 * Which of `ties` equally good cells to take. A tie always uses up a draw. Where the draw cannot
 * change the choice it is only counted, and made when a bite next needs the stream.
 * @inline
 */
function pickAmong(slot: Slot, world: World, ties: i32): i32 {
  if (!(NOISE && world.predatorNoise)) {
    slot.skippedDraws += u64(ties > 1);
    return 0;
  }
  const stream = slot.stream(StreamName.predator);
  return ties > 1 && stream.unit() < world.predator_random_choice_prob ? stream.index(ties) : 0;
}

/** The members of `options` that are also `preferred`, or all of them if none is. @inline */
function preferring(options: i32, preferred: i32): i32 {
  return select(options & preferred, options, (options & preferred) != 0);
}

/** Takes one step, unless every neighbour is barred. @inline */
export function stepToward(slot: Slot, world: World, predator: Predator, goal: Cell): void {
  const cell = predator.cell;
  const around = world.around(cell);
  let free: i32 = cell.predatorExits;
  let index = 0;
  do free &= ~around.to(slot.predators.at(index).cell).neighbour;
  while (world.hasPredator(++index));
  if (free == 0) return;
  const best = preferring(preferring(free, around.to(goal).closer), cell.openExits);
  predator.cell = cell.shifted(world.neighbours.get(nthBit(best, pickAmong(slot, world, popcnt(best)))));
}

/** Least is best. A patrol puts open ground before distance, and a retreat after it. @inline */
function patrolKey(slot: Slot, world: World, around: Surroundings, cell: Cell, roughness: i32): i32 {
  let key = roughness * i32(cell.ground != Terrain.open) - 2 * i32(around.to(cell).distance);
  let index = 0;
  do key = select(HELD, key, slot.predators.at(index).cell == cell);
  while (world.hasPredator(++index));
  return key;
}

/** A free predator cell far from the spider or, if it is set, from `retreatFrom`. */
export function pickPatrolCell(slot: Slot, world: World, retreatFrom: Cell): Cell {
  const around = world.around(retreatFrom == NO_CELL ? slot.cell : retreatFrom);
  const roughness = retreatFrom == NO_CELL ? 1 << 16 : 1;
  const candidates = world.patrolCells;
  let first = NO_CELL;
  let bestKey = HELD - 1;
  let ties = 0;
  for (let index = 0; index < candidates.count; index++) {
    const cell = candidates.cells.get(index);
    const key = patrolKey(slot, world, around, cell, roughness);
    first = select(cell, first, key < bestKey);
    ties = select(1, ties + i32(key == bestKey), key < bestKey);
    bestKey = min(bestKey, key);
  }
  let skipped = pickAmong(slot, world, ties);
  if (skipped == 0) return first;
  let index = 0;
  while (patrolKey(slot, world, around, candidates.cells.get(index), roughness) != bestKey || skipped-- > 0) index++;
  return candidates.cells.get(index);
}
