// Predators that guard the food instead of hunting, and a kind that turns out to be harmless.

import { Chance, chanceOf } from "../support/random";
import { isPredatorGround } from "../tables/grid";
import { Cell, NO_CELL } from "./grid";
import { Slot } from "./slot";
import { World } from "./world";

/** Guards move on by one food at each change of shift. One with no food to sit on waits where it started. */
export function postGuards(slot: Slot, world: World): void {
  const posts = u32(max(world.predator_count, world.food_count));
  const shift = u32(slot.tick) / u32(world.guard_ticks);
  for (let index = 0; index < world.predator_count; index++) {
    const guard = slot.predators.at(index);
    const post = i32((shift + index) % posts);
    if (guard.patrol == NO_CELL) guard.patrol = guard.cell;
    const isOnDuty = post < world.food_count && isPredatorGround(slot.food.get(post));
    guard.cell = isOnDuty ? slot.food.get(post) : restingPlace(slot, world, guard.patrol);
  }
}

/** It steps aside if food has appeared there. @inline */
function restingPlace(slot: Slot, world: World, start: Cell): Cell {
  if (start.predatorExits == 0 || !hasFood(slot, world, start)) return start;
  return start.shifted(world.neighbours.get(ctz<i32>(start.predatorExits)));
}

/** @inline */
function hasFood(slot: Slot, world: World, cell: Cell): bool {
  for (let index = 0; index < world.food_count; index++) if (slot.food.get(index) == cell) return true;
  return false;
}

/** At birth. */
export function drawHarmlessKind(slot: Slot, world: World): void {
  slot.harmlessKind = u8(i32(world.kindCount * chanceOf(slot.seed, slot.episode, Chance.harmless, 0)));
}

/** @inline */
export function isHarmless(slot: Slot, world: World, index: i32): bool {
  return world.hasHarmlessKind && slot.predators.at(index).profile.kind == slot.harmlessKind;
}

/** The first predator on a cell that bites, or −1. A guard bites only over food. */
export function biterOn(slot: Slot, world: World, cell: Cell): i32 {
  if (world.hasGuards && !hasFood(slot, world, cell)) return -1;
  for (let index = 0; index < world.predator_count; index++)
    if (slot.predators.at(index).cell == cell && !isHarmless(slot, world, index)) return index;
  return -1;
}
