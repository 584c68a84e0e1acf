// Smell, which ignores heading and walls.

import { addressOf, strideOf, Values } from "../support/arrays";
import { NOISE } from "../support/features";
import { clamp, clampSigned, least } from "../support/numbers";
import { StreamName } from "../support/random";
import { Cell } from "./grid";
import { Predator, Slot, Smell } from "./slot";
import { World } from "./world";

/** Each olfactory predator alone, then all the food, then all the predators. @inline */
export function takeSmells(slot: Slot, world: World): void {
  for (let index = 0; index < world.predator_count; index++) {
    const predator = slot.predators.at(index);
    if (predator.profile.olfactory) predator.scent = smellPredator(slot, world, predator);
  }
  smell(slot, world, slot.foodSmell, world.foodScent, addressOf(slot.food), sizeof<Cell>(), world.food_count);
  const firstPredatorCell = addressOf(slot.predators) + offsetof<Predator>("cell");
  smell(
    slot,
    world,
    slot.predatorSmell,
    world.predatorScent,
    firstPredatorCell,
    strideOf<Predator>(),
    world.predator_count,
  );
}

/** Smells `count` cells whose pointers lie `stride` bytes apart. @inline */
function smell(
  slot: Slot,
  world: World,
  into: Smell,
  scent: Values<f64>,
  sources: usize,
  stride: usize,
  count: i32,
): void {
  const around = world.around(slot.cell);
  let total = f64x2.splat(0);
  let pull = f64x2.splat(0);
  for (let source = sources, end = sources + usize(count) * stride; source < end; source += stride) {
    const offset = around.to(load<Cell>(source));
    const weight = v128.load64_splat(addressOf(scent.from(offset.distance)));
    total = f64x2.add(total, weight);
    pull = f64x2.add(pull, f64x2.mul(weight, v128.load(addressOf(offset))));
  }
  const strength = least(1, f64x2.extract_lane(total, 0));
  // With nothing in range the pull is zero too, so any divisor gives the zero direction.
  const direction = f64x2.div(pull, f64x2.pmax(total, f64x2.splat(f64.EPSILON)));
  into.strength = f32(strength);
  v128.store64_lane(addressOf(into) + offsetof<Smell>("dx"), f32x4.demote_f64x2_zero(direction), 0);
  if (NOISE && world.olfactoryNoise && strength > 0) {
    disturb(slot, world, into, strength, f64x2.extract_lane(direction, 0), f64x2.extract_lane(direction, 1));
  }
}

/** Only the strength is used, but noise draws for the direction all the same. @inline */
function smellPredator(slot: Slot, world: World, predator: Predator): f64 {
  const offset = world.around(slot.cell).to(predator.cell);
  const strength = predator.profile.scent.get(offset.distance);
  if (!(NOISE && world.olfactoryNoise && strength > 0)) return strength;
  return disturb(slot, world, changetype<Smell>(slot.discard), strength, offset.x, offset.y);
}

/** Gives the noisy strength at full precision. */
function disturb(slot: Slot, world: World, into: Smell, strength: f64, dx: f64, dy: f64): f64 {
  const stream = slot.stream(StreamName.olfactory);
  const noisy = clamp(strength + stream.jitter(world.olfactory_strength_jitter));
  into.strength = f32(noisy);
  into.dx = noisy > 0 && dx != 0 ? f32(clampSigned(dx + stream.jitter(world.olfactory_direction_jitter))) : 0;
  into.dy = noisy > 0 && dy != 0 ? f32(clampSigned(dy + stream.jitter(world.olfactory_direction_jitter))) : 0;
  return noisy;
}
