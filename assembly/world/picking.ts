// How predators choose where to step and where to patrol.

import { Values } from "../support/arrays";
import { nthBit } from "../support/bits";
import { NOISE } from "../support/features";
import { Stream, StreamName } from "../support/random";
import { FARTHEST } from "../tables/derived";
import { PatrolGroup } from "../tables/patrols";
import { Cell, NO_CELL } from "./grid";
import { Predator, Slot } from "./slot";
import { scratchCells } from "./workspace";
import { World } from "./world";

/** The key of a cell that cannot be picked: all ones. */
const BARRED: i16 = -1;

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

/** Eight cells' keys, of which the least is best. `roughness` is what it costs not to be open ground. @inline */
function patrolKeys(slot: Slot, world: World, group: PatrolGroup, from: Cell, roughness: v128): v128 {
  const across = i16x8.abs(i16x8.sub(group.x, i16x8.splat(from.x)));
  const distances = i16x8.add(across, i16x8.abs(i16x8.sub(group.y, i16x8.splat(from.y))));
  let barred = group.missing;
  let index = 0;
  do barred = v128.or(barred, i16x8.eq(group.index, i16x8.splat(slot.predators.at(index).cell.index)));
  while (world.hasPredator(++index));
  const nearness = i16x8.sub(i16x8.splat(i16(FARTHEST)), distances);
  return v128.or(i16x8.add(i16x8.shl(nearness, 1), v128.and(group.rough, roughness)), barred);
}

/**
 * A free predator cell far from the spider or, if it is set, from `retreatFrom`.
 * A patrol puts open ground before distance, and a retreat after it.
 */
export function pickPatrolCell(slot: Slot, world: World, retreatFrom: Cell): Cell {
  const from = retreatFrom == NO_CELL ? slot.cell : retreatFrom;
  const roughness = i16x8.splat(i16(retreatFrom == NO_CELL ? 4 * FARTHEST : 1));
  const groups = world.patrolCells.groups;
  const count = world.patrolCells.groupCount;
  let best = i16x8.splat(BARRED - 1);
  for (let at = 0; at < count; at++) best = i16x8.min_u(best, patrolKeys(slot, world, groups.at(at), from, roughness));
  best = i16x8.min_u(best, i64x2.shuffle(best, best, 1, 0));
  best = i16x8.min_u(best, i32x4.shuffle(best, best, 1, 0, 3, 2));
  best = i16x8.min_u(best, i16x8.shuffle(best, best, 1, 0, 3, 2, 5, 4, 7, 6));

  const tied = changetype<Values<u8>>(scratchCells());
  let ties = 0;
  for (let at = 0; at < count; at++) {
    const lanes = i16x8.bitmask(i16x8.eq(best, patrolKeys(slot, world, groups.at(at), from, roughness)));
    tied.set(at, u8(lanes));
    ties += popcnt(lanes);
  }
  if (ties == 0) return NO_CELL;
  let skipped = pickAmong(slot, world, ties);
  let at = 0;
  while (skipped >= popcnt<i32>(tied.get(at))) skipped -= popcnt<i32>(tied.get(at++));
  return groups.at(at).cells.get(nthBit(tied.get(at), skipped));
}
