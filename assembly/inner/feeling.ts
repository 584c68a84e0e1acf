// Runs whichever extensions are on, at a reset and after each tick. They only ever read the world.

import { Percept, Signal } from "../world/percept";
import { Slot } from "../world/slot";
import { World } from "../world/world";
import { beginAversion, returnSalience } from "./aversion";
import { deriveCandidates, forgetCandidates, menaceOf } from "./candidates";
import { beginDrives, steerDrives } from "./drives";
import { Extension, InnerSignal, Previous } from "./inner";
import { beginPressures, feelPressures, followPressures } from "./pressures";
import { beginRetina, returnRetina } from "./retina";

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
  if (world.has(extensions & Extension.retina)) beginRetina(slot, world);
  if (extensions & Extension.control) {
    beginPressures(inner.control, world.inner, row, newborn);
    beginDrives(inner, newborn);
  }
  if (extensions & Extension.a5) {
    forgetCandidates(inner.candidates);
    deriveCandidates(slot, world, row);
  }
}

/** What follows a tick, in order. */
export enum FeelingStage {
  salience,
  pressures,
  levels,
  drives,
  candidates,
}

/** `row` is the percept that the tick returned. @inline */
export function feelStage(stage: FeelingStage, slot: Slot, row: Percept): void {
  const world = slot.world;
  const inner = slot.inner;
  if (stage == FeelingStage.salience && world.has(Extension.aversion)) returnSalience(slot, world);
  if (stage == FeelingStage.salience && world.has(Extension.retina)) returnRetina(slot, world);
  if (stage == FeelingStage.pressures && world.has(Extension.control)) {
    const salience: f32 = world.has(Extension.aversion) ? inner.signals.get(InnerSignal.predator_salience) : 0;
    feelPressures(inner.control, world.inner, row, inner.previous, salience);
  }
  if (stage == FeelingStage.levels && world.has(Extension.control)) followPressures(inner.control);
  if (stage == FeelingStage.drives && world.has(Extension.control)) steerDrives(inner, row);
  if (stage == FeelingStage.candidates && world.has(Extension.any)) {
    if (world.has(Extension.a5)) deriveCandidates(slot, world, row);
    keep(inner.previous, row);
  }
}

export function feel(slot: Slot, row: Percept): void {
  for (let stage = FeelingStage.salience; stage <= FeelingStage.candidates; stage++) feelStage(stage, slot, row);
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
