// The perceptual delay.
//
// A tick's percept is not final until the next action is known, since an ORIENT replaces it. So it
// is written during the next step, once. With a delay of one tick, that step is also the one that
// returns it, and it goes straight into the caller's row.

import { NOISE } from "../support/features";
import { clamp } from "../support/numbers";
import { StreamName } from "../support/random";
import { all, limited } from "../support/vectors";
import { Percept, Signal } from "./percept";
import { sense, senseNow } from "./sense";
import { KeptPercept, Slot } from "./slot";
import { World } from "./world";

/** The directions that wander, in the order of their draws. */
const DIRECTIONS = memory.data<u8>([
  u8(Signal.food_dx),
  u8(Signal.shelter_dx),
  u8(Signal.predator_dx),
  u8(Signal.food_smell_dx),
  u8(Signal.predator_smell_dx),
  u8(Signal.food_trace_dx),
  u8(Signal.shelter_trace_dx),
  u8(Signal.predator_trace_dx),
]);

/** Fills the row that the step under way will return. Needs a delay of at least one tick. @inline */
export function observeDelayed(slot: Slot, world: World, row: Percept): void {
  if (world.delay == 1 && !slot.perceptKept) {
    sense(slot, world, row);
    if (NOISE && world.delayNoise) {
      blur(slot, world, row, 1, slot.foodView.certainty, slot.shelterView.certainty, slot.predatorView.certainty);
    }
  } else observeFromRing(slot, world, row);
}

function observeFromRing(slot: Slot, world: World, row: Percept): void {
  if (!slot.perceptKept) keepPercept(slot, world, slot.kept(slot.steps));
  slot.perceptKept = false;
  const staleness = min(world.delay, slot.steps + 1);
  const kept = slot.kept(slot.steps + 1 - staleness);
  row.copyFrom(kept.percept);
  if (NOISE && world.delayNoise) {
    blur(slot, world, row, staleness, kept.foodCertainty, kept.shelterCertainty, kept.predatorCertainty);
  }
}

export function keepPercept(slot: Slot, world: World, kept: KeptPercept): void {
  senseNow(slot, world, kept.percept);
  kept.foodCertainty = slot.foodView.certainty;
  kept.shelterCertainty = slot.shelterView.certainty;
  kept.predatorCertainty = slot.predatorView.certainty;
}

/** A percept `staleness` ticks old is less certain, and its directions wander. */
function blur(slot: Slot, world: World, row: Percept, staleness: i32, food: f64, shelter: f64, predator: f64): void {
  const kept = clamp(1 - world.delay_certainty_decay_per_tick * world.perceptual_delay_noise * staleness);
  fade(world, row, Signal.food_visible, food * kept);
  fade(world, row, Signal.shelter_visible, shelter * kept);
  fade(world, row, Signal.predator_visible, predator * kept);

  const amplitude = world.delay_direction_jitter_per_tick * world.perceptual_delay_noise * staleness;
  if (amplitude <= 0) return;
  const stream = slot.stream(StreamName.delay);
  // Which directions are present is hard to predict, so one loop goes through them in place of eight branches.
  for (let present = presentDirections(row); present != 0; present &= present - 1) {
    const dx = row.address(load<u8>(DIRECTIONS + ctz(present)));
    const first = stream.jitter(amplitude);
    const moved = f64x2.add(f64x2.promote_low_f32x4(v128.load64_zero(dx)), f64x2(first, stream.jitter(amplitude)));
    v128.store64_lane(dx, limited(f32x4.demote_f64x2_zero(moved), -1, 1), 0);
  }
}

/** A bit for each of DIRECTIONS. @inline */
function presentDirections(row: Percept): i32 {
  const first = f32x4(
    row.get(Signal.food_visible),
    row.get(Signal.shelter_visible),
    row.get(Signal.predator_visible),
    row.get(Signal.food_smell_strength),
  );
  const last = f32x4(
    row.get(Signal.predator_smell_strength),
    row.get(Signal.food_trace_strength),
    row.get(Signal.shelter_trace_strength),
    row.get(Signal.predator_trace_strength),
  );
  return i16x8.bitmask(i16x8.narrow_i32x4_s(f32x4.gt(first, all(0)), f32x4.gt(last, all(0))));
}

/** `view` is the first of a view's signals: visible, certainty, occluded, dx, dy. @inline */
function fade(world: World, row: Percept, view: Signal, certainty: f64): void {
  const stillSure = certainty >= world.visibility_binary_threshold;
  row.set(view + 1, f32(certainty));
  store<u32>(row.address(view), select<u32>(load<u32>(row.address(view)), 0, stillSure));
  store<u64>(row.address(view + 3), select<u64>(load<u64>(row.address(view + 3)), 0, stillSure));
}
