// The rewards for getting nearer to food and shelter, and further from a predator.

import { both, clamp, either, when } from "../support/numbers";
import { Cell, Terrain } from "./grid";
import { Component, earn, pay } from "./reward";
import { Slot } from "./slot";
import { World } from "./world";

/** @inline */
export function narrowRisk(slot: Slot, world: World, predatorDistance: i32): f64 {
  const range = world.narrow_predator_risk_max_distance;
  if (slot.cell.ground != Terrain.narrow || predatorDistance > range || range <= 0) return 0;
  return -pay(Component.terrain_cost, world.narrow_predator_risk * clamp((range + 1 - predatorDistance) / range));
}

/** The gains are in cells. @inline */
export function needsProgress(slot: Slot, world: World, foodGain: i32, homeGain: i32): f64 {
  const hungry = slot.hunger > world.food_progress_hunger_threshold;
  const foodNeed = world.food_progress_hunger_bias + slot.hunger;

  const tired = either(
    slot.fatigue > world.shelter_progress_fatigue_threshold,
    slot.sleepDebt > world.shelter_progress_sleep_debt_threshold,
  );
  const homeward = both(slot.cell.terrain != Terrain.deep, either(slot.night != 0, tired));
  const homeNeed =
    world.shelter_progress_bias + slot.fatigue + world.shelter_progress_sleep_debt_weight * slot.sleepDebt;
  return (
    earn(Component.food_progress, world.food_progress * select(foodGain, 0, hungry) * foodNeed) +
    earn(Component.shelter_progress, world.shelter_progress * select(homeGain, 0, homeward) * homeNeed)
  );
}

/** @inline */
export function flightProgress(slot: Slot, world: World, stayed: bool, predatorGain: i32, homeGain: i32): f64 {
  const frozenOutside = both(stayed, !slot.cell.sheltered);
  return (
    earn(Component.predator_escape, world.predator_escape * predatorGain) +
    earn(Component.shelter_progress, world.threat_shelter_progress * homeGain) -
    pay(Component.predator_escape, when(frozenOutside, world.predator_escape_stay_penalty))
  );
}

/** @inline */
export function exploration(slot: Slot, world: World, moved: i32): f64 {
  const exploring = moved > i32(slot.night);
  const hungry = slot.hunger > world.day_exploration_hunger_threshold;
  return earn(
    Component.day_exploration,
    when(both(exploring, hungry), world.day_exploration_hungry) +
      when(both(exploring, !hungry), world.day_exploration_calm),
  );
}

/** @inline */
export function sheltering(slot: Slot, world: World, origin: Cell, nightBonus: f64): f64 {
  const entered = both(slot.cell.sheltered, !origin.sheltered);
  slot.shelterEntries += i32(entered);
  slot.nightTicks += i32(slot.night);
  slot.shelteredNightTicks += slot.night & i32(slot.cell.sheltered);
  return (
    earn(Component.shelter_entry, when(entered, world.shelter_entry)) + earn(Component.night_shelter_bonus, nightBonus)
  );
}

/** Each spell of alarm can end in one escape. @inline */
export function escapes(slot: Slot, world: World, fleeing: bool, sees: bool, predatorGain: i32): bool {
  if (!fleeing && !sees && slot.recentPain <= world.reset_sleep_recent_pain_threshold) {
    slot.alarmed = false;
    slot.escapeBonusPending = false;
    return false;
  }
  const pending = slot.escapeBonusPending || !slot.alarmed;
  const safer =
    i32(slot.cell.terrain) >= Terrain.inside || predatorGain >= world.predator_escape_distance_gain_threshold;
  const escaped = pending && fleeing && safer;
  slot.alarmed = true;
  slot.escapeBonusPending = pending && !escaped;
  return escaped;
}

/** @inline */
export function isDisturbed(slot: Slot, world: World, predatorDistance: i32): bool {
  return (
    predatorDistance <= world.reset_sleep_predator_distance_threshold ||
    slot.recentContact > world.wakingContact ||
    slot.recentPain > world.reset_sleep_recent_pain_threshold
  );
}
