// Remembering: four memories of a cell, and three fading traces of a view.

import { BIONG_RULES } from "../support/features";
import { both } from "../support/numbers";
import { sightRadius, Vantage, View } from "../tables/views";
import { xOf, yOf } from "./directions";
import { Cell, NO_CELL } from "./grid";
import { Look, lookAtFood, lookAtPredators, lookAtShelter, takeLooks, withNoise } from "./sight";
import { Memory, NEVER, Slot, Target } from "./slot";
import { scratchViews } from "./workspace";
import { World } from "./world";

/** Also leaves the slot with the looks that this tick's percept reports. @inline */
export function remember(slot: Slot, world: World): void {
  if (BIONG_RULES && world.biong_rules) {
    rememberAsBiong(slot, world, world.vantage(slot.cell, slot.night));
    return;
  }
  takeLooks(slot, world);
  if (slot.recentContact >= 1) write(slot, slot.memory(Target.predator), slot.cell);
  rememberIfVisible(slot, Target.food, slot.foodView);
  rememberIfVisible(slot, Target.shelter, slot.shelterView);
  rememberIfVisible(slot, Target.predator, slot.predatorView);
  follow(slot, Target.food, slot.foodView);
  follow(slot, Target.shelter, slot.shelterView);
  follow(slot, Target.predator, slot.predatorView);
}

/** BIONG remembers some things that the spider did not perceive. */
function rememberAsBiong(slot: Slot, world: World, vantage: Vantage): void {
  const food = nearestClearFood(slot, world, vantage);
  if (food != NO_CELL) write(slot, slot.memory(Target.food), food);

  if (slot.recentContact > 0) write(slot, slot.memory(Target.predator), slot.cell);
  rememberIfVisible(slot, Target.predator, lookAtPredators(slot, world, vantage, Look.glance));

  const shelter = withNoise(slot, world, lookAtShelter(slot, vantage), scratchViews().at(0));
  if (shelter.hasCell) write(slot, slot.memory(Target.shelter), slot.cell.shifted(shelter.shift));

  follow(slot, Target.food, lookAtFood(slot, world, vantage));
  follow(slot, Target.shelter, lookAtShelter(slot, vantage));
  follow(slot, Target.predator, lookAtPredators(slot, world, vantage, Look.exact));
  takeLooks(slot, world);
}

/** Within the sight radius, in any direction. @inline */
function nearestClearFood(slot: Slot, world: World, vantage: Vantage): Cell {
  let nearestFood = NO_CELL;
  let nearestDistance = sightRadius(world, slot.night) + 1;
  for (let index = 0; index < world.food_count; index++) {
    const food = slot.food.get(index);
    const offset = world.around(slot.cell).to(food);
    const nearer = both(nearestDistance > i32(offset.distance), vantage.lines.get(offset.rank) == 0);
    nearestFood = select(food, nearestFood, nearer);
    nearestDistance = select<i32>(offset.distance, nearestDistance, nearer);
  }
  return nearestFood;
}

/** An escape is remembered as the cell beyond the one it led to. */
export function rememberEscape(slot: Slot, world: World): void {
  const x = min(max(0, slot.cell.x + xOf(slot.lastMove)), world.width - 1);
  const y = min(max(0, slot.cell.y + yOf(slot.lastMove)), world.height - 1);
  write(slot, slot.memory(Target.escape), world.cellAt(x, y));
}

export function forgetAll(slot: Slot): void {
  for (let target = Target.food; target <= Target.escape; target++) {
    slot.memory(target).writtenAt = NEVER;
    slot.trace(target).writtenAt = NEVER;
  }
}

/** @inline */
function write(slot: Slot, memory: Memory, cell: Cell): void {
  memory.cell = cell;
  memory.writtenAt = slot.tick;
}

/** @inline */
function rememberIfVisible(slot: Slot, target: Target, view: View): void {
  write(slot, select<Memory>(slot.memory(target), slot.discard, view.visible), slot.cell.shifted(view.shift));
}

/** @inline */
function follow(slot: Slot, target: Target, view: View): void {
  const trace = select(slot.trace(target), slot.discard, view.visible);
  write(slot, trace, slot.cell.shifted(view.shift));
  trace.certainty = view.certaintySignal;
  trace.heading = slot.heading;
}
