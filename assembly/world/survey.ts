// One pass over the food and one over the predators find all there is to sense of them from the
// spider's cell, whichever way it faces. The looks and smells of a tick only read the results.

import { addressOf, Values } from "../support/arrays";
import { NOISE } from "../support/features";
import { least } from "../support/numbers";
import { FARTHEST } from "../tables/derived";
import { keysOf } from "../tables/views";
import { Offset } from "./grid";
import { FOOD_SMELL, PREDATOR_SMELL, Slot, Smell } from "./slot";
import { World } from "./world";

/** Goes by `slot.vantage`. @inline */
export function surveyFood(slot: Slot, world: World): void {
  const around = world.around(slot.cell);
  const cones = slot.vantage.cones.from(slot.heading & 8);
  const lines = slot.vantage.lines;
  const scent = world.foodScent;
  let keys = i16x8.splat(-1);
  let total = f64x2.splat(0);
  let pull = f64x2.splat(0);
  let distance = i32.MAX_VALUE;
  let food = slot.food;
  const end = food.from(world.food_count);
  do {
    const offset = around.to(food.get(0));
    const cellsAway: i32 = offset.distance;
    const weight = weightOf(scent, cellsAway);
    distance = min(distance, cellsAway);
    keys = i16x8.min_u(keys, keysOf(cones, lines, offset.rank));
    total = f64x2.add(total, weight);
    pull = f64x2.add(pull, f64x2.mul(weight, directionOf(offset)));
    food = food.from(1);
  } while (food != end);
  slot.foodDistance = distance;
  v128.store(addressOf(slot.foodKeys), keys);
  setSmell(slot.smells.at(FOOD_SMELL), total, pull);
}

/** @inline */
export function surveyPredators(slot: Slot, world: World): void {
  const around = world.around(slot.cell);
  let total = f64x2.splat(0);
  let pull = f64x2.splat(0);
  let distance = FARTHEST;
  let index = 0;
  do {
    if (!world.hasPredators) break;
    const predator = slot.predators.at(index);
    const offset = around.to(predator.cell);
    const cellsAway: i32 = offset.distance;
    const weight = weightOf(world.predatorScent, cellsAway);
    predator.distance = u16(cellsAway);
    predator.rank = offset.rank;
    distance = min(distance, cellsAway);
    total = f64x2.add(total, weight);
    pull = f64x2.add(pull, f64x2.mul(weight, directionOf(offset)));
  } while (world.hasPredator(++index));
  slot.predatorDistance = distance;
  setSmell(slot.smells.at(PREDATOR_SMELL), total, pull);
}

/** In both lanes. @inline */
function weightOf(scent: Values<f64>, distance: i32): v128 {
  return v128.load64_splat(addressOf(scent.from(distance)));
}

/** @inline */
function directionOf(offset: Offset): v128 {
  return v128.load(addressOf(offset), offsetof<Offset>("x"));
}

/** @inline */
function setSmell(smell: Smell, total: v128, pull: v128): void {
  const strength = least(1, f64x2.extract_lane(total, 0));
  // With nothing in range the pull is zero too, so any divisor gives the zero direction.
  const direction = f64x2.div(pull, f64x2.pmax(total, f64x2.splat(f64.EPSILON)));
  smell.strength = f32(strength);
  v128.store64_lane(addressOf(smell), f32x4.demote_f64x2_zero(direction), 0, offsetof<Smell>("dx"));
  if (NOISE) smell.exactStrength = strength;
}
