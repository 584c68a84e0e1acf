// The body: what acting costs, bites, meals, rest and the harm of going without.
// Each stage gives its share of the reward.

import { MECHANICS } from "../support/features";
import { both, clamp, either, least, most, when } from "../support/numbers";
import { Motion } from "../tables/motions";
import { Place, restIndex } from "../tables/places";
import { Action, isMove } from "./directions";
import { replaceEatenFood } from "./food";
import { Terrain } from "./grid";
import { predatorStream } from "./picking";
import { Component, earn, pay } from "./reward";
import { Outcome, SleepPhase, Slot } from "./slot";
import { World } from "./world";

/** @inline */
export function payCosts(slot: Slot, world: World, motion: Motion, place: Place, restInterrupted: bool): f64 {
  const hunger = slot.hunger + motion.hunger;
  const fatigue = slot.fatigue + motion.turnFatigue + place.groundFatigue + motion.fatigue + place.exposureFatigue;
  const sleepDebt =
    slot.sleepDebt + place.awakeDebt + place.exposureDebt + when(restInterrupted, world.sleep_debt_interrupt);
  slot.hunger = hunger;
  slot.fatigue = fatigue;
  slot.sleepDebt = sleepDebt;
  return -(
    pay(Component.action_cost, motion.cost) +
    pay(Component.terrain_cost, place.groundCost) +
    pay(Component.night_exposure, place.exposureCost) +
    pay(Component.hunger_pressure, world.hunger_pressure * hunger) +
    pay(Component.fatigue_pressure, world.fatigue_pressure * fatigue) +
    pay(Component.sleep_debt_pressure, world.sleep_debt_pressure * sleepDebt)
  );
}

/** Gives the damage. */
export function sufferBite(slot: Slot): f64 {
  const isFixed = MECHANICS && slot.world.bite_damage > 0;
  const damage = isFixed ? slot.world.bite_damage : predatorStream(slot).between(0.08, 0.16);
  slot.health = most(0, slot.health - damage);
  // In BIONG, a meal or a rest on the same tick saves a spider that has no health left. Here nothing does.
  if (isFixed && slot.health == 0) slot.health = -1;
  slot.recentPain = least(1, most(slot.recentPain, 0.65) + 0.25);
  slot.recentContact = 1;
  slot.bites++;
  return damage;
}

/** @inline */
export function biteReward(damage: f64): f64 {
  return -pay(Component.predator_contact, when(damage > 0, 0.8) + 1.6 * damage);
}

export function eat(slot: Slot, world: World, action: Action): f64 {
  const unhurried = action == Action.STAY;
  const reward = earn(Component.feeding, (unhurried ? 0.48 : 0.22) + 3 * slot.hunger);
  slot.hunger = most(0, slot.hunger - (unhurried ? 0.56 : 0.32));
  slot.health = least(1, slot.health + 0.05);
  slot.meals++;
  replaceEatenFood(slot, world);
  wake(slot);
  return reward;
}

/** @inline */
export function restIfAble(slot: Slot, world: World, action: Action, threatened: bool): f64 {
  const sheltered = slot.cell.sheltered;
  const atEase = both(both(sheltered, !isMove(action)), both(!threatened, slot.hunger < world.rest_hunger));
  const sleepy = either(
    either(slot.night != 0, slot.restStreak > 0),
    either(slot.fatigue > 0.25, slot.sleepDebt > 0.28),
  );
  if (both(atEase, sleepy)) return rest(slot, world);

  wake(slot);
  const shouldSleep = either(slot.night != 0, either(slot.fatigue > 0.45, slot.sleepDebt > 0.45));
  const shouldForage = both(!shouldSleep, slot.hunger > 0.45);
  return -(
    pay(Component.action_cost, when(both(!sheltered, action == Action.STAY), world.idle_open_penalty)) +
    pay(Component.resting, when(both(sheltered, shouldSleep), 0.1 + 0.2 * slot.hunger)) +
    pay(Component.resting, when(both(sheltered, shouldForage), 0.08 + 0.16 * slot.hunger))
  );
}

/** @inline */
function rest(slot: Slot, world: World): f64 {
  const drive = most(0, slot.fatigue + 0.75 * slot.sleepDebt - 0.35);
  const streak = ++slot.restStreak;
  const deeply = both(streak >= 3, both(slot.night != 0, slot.cell.terrain == Terrain.deep));
  const phase = select(SleepPhase.SETTLING, select(SleepPhase.DEEP_SLEEP, SleepPhase.RESTING, deeply), streak == 1);
  const relief = world.rests.at(restIndex(phase, slot.night, slot.cell.terrain == Terrain.entrance));
  slot.sleepPhase = u8(phase);
  slot.sleepTicks += i32(phase != SleepPhase.SETTLING);
  slot.momentum = 0;
  slot.fatigue = most(0, slot.fatigue - relief.fatigue);
  slot.sleepDebt = most(0, slot.sleepDebt - relief.sleepDebt);
  slot.health = least(1, slot.health + relief.health);
  slot.hunger = most(0, slot.hunger - relief.hunger);
  return earn(Component.resting, relief.base + relief.driveGain * drive - relief.hungerLoss * slot.hunger);
}

/** @inline */
export function wake(slot: Slot): void {
  slot.sleepPhase = u8(SleepPhase.AWAKE);
  slot.restStreak = 0;
}

/** Pain fades, unmet needs do harm, and the spider may die. `bite` is this tick's damage. @inline */
export function endure(slot: Slot, world: World, bite: f64): f64 {
  if (bite == 0) slot.recentContact *= world.recent_contact_decay;
  slot.recentPain *= world.recent_pain_decay;

  const debtLimit = world.sleep_debt_overdue_threshold;
  const starving = most(0, slot.hunger - 0.75) / 0.25;
  const exhausted = most(0, slot.fatigue - 0.82) / 0.18;
  const overdue = most(0, slot.sleepDebt - debtLimit) / world.sleepDebtSpan;
  const health = most(0, slot.health - 0.08 * starving - 0.07 * exhausted - 0.05 * overdue);
  let loss = pay(
    Component.homeostasis_penalty,
    0.42 * starving + 0.3 * exhausted + world.sleep_debt_health_penalty * overdue,
  );

  slot.health = health;
  slot.hunger = clamp(slot.hunger);
  slot.fatigue = clamp(slot.fatigue);
  slot.sleepDebt = clamp(slot.sleepDebt);
  if (health == 0) {
    slot.outcome = u8(causeOfDeath(bite, 0.08 * starving, 0.07 * exhausted, 0.05 * overdue));
    loss += pay(Component.death_penalty, world.death_penalty);
  }
  return -loss;
}

/** Whatever did the most harm on the last tick. */
function causeOfDeath(bite: f64, hunger: f64, fatigue: f64, sleepDebt: f64): Outcome {
  if (bite >= max(hunger, max(fatigue, sleepDebt))) return Outcome.predator;
  if (hunger >= max(fatigue, sleepDebt)) return Outcome.starvation;
  return fatigue >= sleepDebt ? Outcome.exhaustion : Outcome.sleep_debt;
}
