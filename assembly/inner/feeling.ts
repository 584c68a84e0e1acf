// Runs whichever extensions are on, at a reset and after each tick. They only ever read the world.

import { Percept, Signal } from "../world/percept";
import { Slot } from "../world/slot";
import { World } from "../world/world";
import { beginAversion, returnSalience } from "./aversion";
import { deriveCandidates, forgetCandidates, menaceOf } from "./candidates";
import { beginDrives, steerDrives } from "./drives";
import { Extension, InnerSignal, Previous } from "./inner";
import { beginPressures, feelPressures } from "./pressures";

/** After a reset. A slot that has lived no episodes, or all of a life's, starts a new life. */
export function beginEpisode(slot: Slot, world: World, row: Percept): void {
  if (world.inner.lifetime > 0) slot.episodesLived %= world.inner.lifetime;
  beginExtensions(slot, row, world.extensions, slot.episodesLived == 0);
  slot.episodesLived = max(slot.episodesLived, slot.episodesLived + 1);
}

export function beginExtensions(slot: Slot, row: Percept, extensions: i32, newborn: bool): void {
  const world = slot.world;
  const inner = slot.inner;
  keep(inner.previous, row);
  if (extensions & Extension.aversion) beginAversion(slot, world, newborn);
  if (extensions & Extension.control) {
    beginPressures(inner.control, world.inner, row, newborn);
    beginDrives(inner, newborn);
  }
  if (extensions & Extension.a5) {
    forgetCandidates(inner.candidates);
    deriveCandidates(slot, world, row);
  }
}

/** `row` is the percept that the tick returns. */
export function feel(slot: Slot, world: World, row: Percept): void {
  const inner = slot.inner;
  let salience: f32 = 0;
  if (world.extensions & Extension.aversion) {
    returnSalience(slot, world);
    salience = inner.signals.get(InnerSignal.predator_salience);
  }
  if (world.extensions & Extension.control) {
    feelPressures(inner.control, world.inner, row, inner.previous, salience);
    steerDrives(inner, row);
  }
  if (world.extensions & Extension.a5) deriveCandidates(slot, world, row);
  keep(inner.previous, row);
}

/** @inline */
function keep(previous: Previous, row: Percept): void {
  previous.health = row.get(Signal.health);
  previous.hunger = row.get(Signal.hunger);
  previous.fatigue = row.get(Signal.fatigue);
  previous.foodSmell = row.get(Signal.food_smell_strength);
  previous.predatorSmellX = row.get(Signal.predator_smell_dx);
  previous.predatorSmellY = row.get(Signal.predator_smell_dy);
  previous.night = row.get(Signal.night);
  previous.menace = menaceOf(row);
}
