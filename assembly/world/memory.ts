// Remembering: four memories of a cell, and three fading traces of a view.

import { BIONG_RULES } from "../support/features";
import { both } from "../support/numbers";
import { sightRadius, Vantage, View } from "../tables/views";
import { xOf, yOf } from "./directions";
import { Cell, NO_CELL } from "./grid";
import { Look, lookAtFood, lookAtPredators, lookAtShelter, takeLooks, withNoise } from "./sight";
import { Memory, NEVER, Slot, Target, Trace } from "./slot";
import { World } from "./world";

/** Also leaves the slot with the looks that this tick's percept reports. @inline */
export function remember(slot: Slot, world: World): void {
  if (BIONG_RULES && world.biong_rules) {
    rememberAsBiong(slot, world, slot.vantage, slot.heading);
    return;
  }
  takeLooks(slot, world);
  const cell = slot.cell;
  const now = slot.tick;
  const heading = slot.heading;
  if (slot.recentContact >= 1) write(slot.memory(Target.predator), cell, now);
  notice(slot, Target.food, slot.foodView, cell, now, heading);
  notice(slot, Target.shelter, slot.shelterView, cell, now, heading);
  notice(slot, Target.predator, slot.predatorView, cell, now, heading);
}

/** A visible view writes its target's memory and lays its trace. @inline */
function notice(slot: Slot, target: Target, view: View, from: Cell, now: i32, heading: i32): void {
  const seen = ifVisible(target, view);
  const cell = from.shifted(view.shift);
  write(slot.memory(seen), cell, now);
  lay(slot.trace(seen), cell, now, view, heading);
}

/** BIONG remembers some things that the spider did not perceive. */
function rememberAsBiong(slot: Slot, world: World, vantage: Vantage, heading: i32): void {
  const cell = slot.cell;
  const now = slot.tick;
  const food = nearestClearFood(slot, world, vantage);
  write(slot.memory(select(Target.food, Target.nothing, food != NO_CELL)), food, now);

  if (slot.recentContact > 0) write(slot.memory(Target.predator), cell, now);
  const predator = lookAtPredators(slot, world, vantage, heading, Look.glance);
  write(slot.memory(ifVisible(Target.predator, predator)), cell.shifted(predator.shift), now);

  const shelter = withNoise(slot, world, lookAtShelter(vantage, heading), Target.shelter);
  write(slot.memory(select(Target.shelter, Target.nothing, shelter.hasCell)), cell.shifted(shelter.shift), now);

  follow(slot, Target.food, lookAtFood(slot, vantage, heading));
  follow(slot, Target.shelter, lookAtShelter(vantage, heading));
  follow(slot, Target.predator, lookAtPredators(slot, world, vantage, heading, Look.exact));
  takeLooks(slot, world);
}

/** Within the sight radius, in any direction. @inline */
function nearestClearFood(slot: Slot, world: World, vantage: Vantage): Cell {
  let nearestFood = NO_CELL;
  let nearestDistance = sightRadius(world, slot.night != 0) + 1;
  for (let index = 0; index < world.food_count; index++) {
    const food = slot.food.get(index);
    const offset = world.around(slot.cell).to(food);
    const nearer = both(
      nearestDistance > i32(offset.distance),
      (vantage.lines.get(offset.rank) & world.blockedKey) == 0,
    );
    nearestFood = select(food, nearestFood, nearer);
    nearestDistance = select<i32>(offset.distance, nearestDistance, nearer);
  }
  return nearestFood;
}

/** An escape is remembered as the cell beyond the one it led to. */
export function rememberEscape(slot: Slot, world: World): void {
  const x = min(max(0, slot.cell.x + xOf(slot.lastMove)), world.width - 1);
  const y = min(max(0, slot.cell.y + yOf(slot.lastMove)), world.height - 1);
  write(slot.memory(Target.escape), world.cellAt(x, y), slot.tick);
}

export function forgetAll(slot: Slot): void {
  for (let target = Target.food; target <= Target.escape; target++) {
    slot.memory(target).writtenAt = NEVER;
    slot.trace(target).writtenAt = NEVER;
  }
}

/** @inline */
function ifVisible(target: Target, view: View): Target {
  return select(target, Target.nothing, view.visible);
}

/** @inline */
function write(memory: Memory, cell: Cell, now: i32): void {
  memory.cell = cell;
  memory.writtenAt = now;
}

/** @inline */
function lay(trace: Trace, cell: Cell, now: i32, view: View, heading: i32): void {
  write(trace, cell, now);
  trace.certainty = view.certaintySignal;
  trace.heading = heading;
}

/** @inline */
function follow(slot: Slot, target: Target, view: View): void {
  lay(slot.trace(ifVisible(target, view)), slot.cell.shifted(view.shift), slot.tick, view, slot.heading);
}
