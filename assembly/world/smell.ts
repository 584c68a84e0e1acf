// Smelling. The true smells come from survey.ts; this adds gusts and noise.

import { NOISE } from "../support/features";
import { clamp, clampSigned } from "../support/numbers";
import { StreamName } from "../support/random";
import { isHomebound } from "./goal";
import { smellPlume } from "./plume";
import { FOOD_SMELL, PREDATOR_SMELL, Predator, Slot, Smell } from "./slot";
import { World } from "./world";

const SPARE_SMELL = 2;

/** @inline */
export function hasOlfactoryNoise(world: World): bool {
  return NOISE && world.olfactoryNoise;
}

/** Where the survey's smell of the food is not the last word. @inline */
export function smellFood(slot: Slot, world: World): void {
  if (world.hasPlume) smellPlume(slot, world);
  if (!world.hasGoal || !isHomebound(slot, world)) return;
  // To a spider with only home left to reach, the next food would be a landmark.
  const smell = slot.smells.at(FOOD_SMELL);
  smell.strength = smell.dx = smell.dy = 0;
  smell.exactStrength = 0;
}

/** Each olfactory predator alone, then all the food, then all the predators. */
export function drawSmellNoise(slot: Slot, world: World): void {
  let index = 0;
  do {
    const predator = slot.predators.at(index);
    if (!world.hasPredators || !predator.profile.olfactory) continue;
    // Only the strength is used, but the direction takes its draws all the same.
    const offset = world.around(slot.cell).to(predator.cell);
    const strength = predator.profile.scent.get(predator.distance);
    predator.scent = disturb(slot, world, SPARE_SMELL, strength, offset.signalX, offset.signalY);
  } while (world.hasPredator(++index));
  const food = slot.smells.at(FOOD_SMELL);
  disturb(slot, world, FOOD_SMELL, food.exactStrength, food.dx, food.dy);
  const predators = slot.smells.at(PREDATOR_SMELL);
  disturb(slot, world, PREDATOR_SMELL, predators.exactStrength, predators.dx, predators.dy);
}

/** Gives the noisy strength at full precision. @inline */
function disturb(slot: Slot, world: World, source: i32, strength: f64, dx: f32, dy: f32): f64 {
  const stream = slot.stream(StreamName.olfactory);
  if (world.gust_depth > 0) strength *= world.gusts.get(u32(slot.tick) % u32(world.gust_period));
  const noisy = strength > 0 ? clamp(strength + stream.jitter(world.olfactory_strength_jitter)) : 0;
  const smell = slot.noisySmells.at(source);
  smell.strength = f32(noisy);
  smell.dx = noisy > 0 && dx != 0 ? f32(clampSigned(dx + stream.jitter(world.olfactory_direction_jitter))) : 0;
  smell.dy = noisy > 0 && dy != 0 ? f32(clampSigned(dy + stream.jitter(world.olfactory_direction_jitter))) : 0;
  return noisy;
}

/** @inline */
export function sensedSmell(slot: Slot, world: World, source: i32): Smell {
  return (hasOlfactoryNoise(world) ? slot.noisySmells : slot.smells).at(source);
}

/** The strength of one predator's smell, at its own range. @inline */
export function sensedScent(world: World, predator: Predator): f64 {
  return hasOlfactoryNoise(world) ? predator.scent : predator.profile.scent.get(predator.distance);
}
