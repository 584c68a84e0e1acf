// The small numbers and one-dimensional tables that follow from a world's settings.

import { newValues, Values } from "../support/arrays";
import { near, rounded } from "../support/numbers";
import { directionOfNeighbour, xOf, yOf } from "../world/directions";
import { CELL_BYTES, ranksWithin } from "../world/grid";
import { layOutSlots } from "../world/slot";
import { World } from "../world/world";
import { KEYS_PER_RANK, sightRadius } from "./views";

/** The longest distance on the largest map. */
export const FARTHEST = 510;

/** Needs `world.profiles`. */
export function deriveNumbers(world: World): void {
  world.delay = rounded(world.perceptual_delay_ticks);
  world.columnBytes = (2 * world.height - 1) * CELL_BYTES;
  world.traceLife = traceLife(world);
  world.lineRadius = lineRadius(world);
  world.blockedKey = KEYS_PER_RANK << (32 - clz(ranksWithin(world.lineRadius)));
  world.cycle = world.day_length + world.night_length;
  world.scanAgeSpan = max(1, world.max_scan_age);
  world.sleepDebtSpan = max(0.05, 1 - world.sleep_debt_overdue_threshold);
  world.threatContact = max(0.01, world.predator_threat_contact_threshold);
  world.fleeingContact = max(0.01, world.predator_escape_contact_threshold);
  world.wakingContact = max(0.01, world.reset_sleep_contact_threshold);
  world.visualNoise = world.visual_certainty_jitter + world.visual_direction_jitter + world.visual_dropout_prob > 0;
  world.olfactoryNoise = world.olfactory_strength_jitter + world.olfactory_direction_jitter + world.gust_depth > 0;
  const slipFactors = world.motor_orientation_slip_factor + world.motor_terrain_slip_factor;
  world.motorNoise = world.motor_action_flip_prob + world.motor_fatigue_slip_factor + slipFactors > 0;
  const delayRates = world.delay_certainty_decay_per_tick + world.delay_direction_jitter_per_tick;
  world.delayNoise = delayRates * world.perceptual_delay_noise > 0;
  world.predatorNoise = world.predator_random_choice_prob > 0;
  layOutSlots(world, 0);
}

function lineRadius(world: World): i32 {
  let radius = max(sightRadius(world, false), sightRadius(world, true));
  for (let index = 0; index < world.predator_count; index++) {
    const profile = world.profiles.at(index);
    const range = max(1, profile.vision_range + rounded(world.lizard_detection_range_motion_bonus));
    if (!profile.olfactory) radius = max(radius, range);
  }
  return radius;
}

function traceLife(world: World): i32 {
  const ttl = rounded(world.percept_trace_ttl);
  let life = ttl;
  while (life > 0 && Math.pow(world.percept_trace_decay, life - 1) == 0) life--;
  return life;
}

/** By age, what is left of a trace's certainty. A live trace never rounds to zero in float32. */
export function buildTraceFading(world: World): Values<f32> {
  const fading = newValues<f32>(world.traceLife + 1);
  for (let age = 0; age < i32(world.traceLife); age++) {
    fading.set(age, f32(max(1e-20, Math.pow(world.percept_trace_decay, age))));
  }
  return fading;
}

/** @inline */
export function scentAt(distance: i32, range: i32): f64 {
  return max(0.0, 1 - f64(distance) / f64(max(1, range)));
}

/** By distance, the weight of one source of smell. */
export function buildScent(range: i32): Values<f64> {
  const weights = newValues<f64>(FARTHEST + 1);
  for (let distance = 0; distance <= FARTHEST; distance++) weights.set(distance, scentAt(distance, range));
  return weights;
}

/** By distance, how near something is for a sense of that range. */
export function buildNearness(range: i32): Values<f64> {
  const nearness = newValues<f64>(FARTHEST + 1);
  for (let distance = 0; distance <= FARTHEST; distance++) nearness.set(distance, near(distance, range));
  return nearness;
}

export function buildNeighbours(world: World): Values<i32> {
  const shifts = newValues<i32>(4);
  for (let neighbour = 0; neighbour < 4; neighbour++) {
    const direction = directionOfNeighbour(neighbour);
    shifts.set(neighbour, world.shift(xOf(direction), yOf(direction)));
  }
  return shifts;
}

/** By tick, modulo the period: how much of every smell gets through. It starts in full. */
export function buildGusts(world: World): Values<f64> {
  const gusts = newValues<f64>(world.gust_period);
  for (let tick = 0; tick < world.gust_period; tick++) {
    gusts.set(tick, 1 - (world.gust_depth * (1 - Math.cos((2 * Math.PI * tick) / world.gust_period))) / 2);
  }
  return gusts;
}
