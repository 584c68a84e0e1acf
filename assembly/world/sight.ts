// Looking at food, shelter and predators. The geometry is in tables/lines.ts and tables/views.ts.

import { addressOf, Records, strideOf, Values } from "../support/arrays";
import { NOISE } from "../support/features";
import { clamp, clampSigned, when } from "../support/numbers";
import { StreamName } from "../support/random";
import { Vantage, View } from "../tables/views";
import { Cell } from "./grid";
import { Predator, Slot, Target } from "./slot";
import { scratchViews } from "./workspace";
import { World } from "./world";

/** How a look at the predators is taken. */
export enum Look {
  /** Noise-free. */
  exact,
  /** With noise, for one decision. */
  glance,
  /** With noise, and kept for the percept. */
  sensed,
}

/** @inline */
function keyOf(world: World, vantage: Vantage, cone: Values<u16>, rank: i32): u32 {
  return u32(cone.get(rank)) + u32(vantage.lines.get(rank)) * world.blockedKey;
}

/** @inline */
function viewOf(vantage: Vantage, key: u32, target: Cell): View {
  return vantage.views.at(i32(target.ground) * vantage.viewsPerGround + key);
}

/** @inline */
export function lookAt(world: World, vantage: Vantage, from: Cell, heading: i32, target: Cell): View {
  const key = keyOf(world, vantage, vantage.cone(heading), world.around(from).to(target).rank);
  return viewOf(vantage, min(key, 2 * world.blockedKey), target);
}

/** The nearest target in sight with a clear line, or else the nearest without. @inline */
export function lookAtAll(
  world: World,
  vantage: Vantage,
  from: Cell,
  heading: i32,
  targets: Values<Cell>,
  count: i32,
): View {
  const around = world.around(from);
  const cone = vantage.cone(heading);
  let best = 2 * world.blockedKey;
  for (let index = 0; index < count; index++) {
    best = min(best, keyOf(world, vantage, cone, around.to(targets.get(index)).rank));
  }
  return viewOf(vantage, best, from.shifted(vantage.views.at(best).shift));
}

/** @inline */
export function lookAtFood(slot: Slot, world: World, vantage: Vantage): View {
  return lookAtAll(world, vantage, slot.cell, slot.heading, slot.food, world.food_count);
}

/** @inline */
export function lookAtShelter(slot: Slot, vantage: Vantage): View {
  return vantage.shelterViews.get(slot.heading);
}

/** Looks at each predator alone, and gives the most striking view. @inline */
export function lookAtPredators(slot: Slot, world: World, vantage: Vantage, look: Look): View {
  const room = look == Look.sensed ? slot.noisyViews.from(Target.predator) : scratchViews();
  let watched = slot.predators.at(0);
  let best = lookAtPredator(slot, world, vantage, look, room, 0);
  for (let index = 1; index < world.predator_count; index++) {
    const view = lookAtPredator(slot, world, vantage, look, room, index);
    if (view.hasCell && outranks(view, slot.predators.at(index), best, watched)) {
      best = view;
      watched = slot.predators.at(index);
    }
  }
  if (look == Look.sensed) slot.watchedPredator = watched;
  return best;
}

/** @inline */
function lookAtPredator(slot: Slot, world: World, vantage: Vantage, look: Look, room: Records<View>, index: i32): View {
  const predator = slot.predators.at(index);
  let view = lookAt(world, vantage, slot.cell, slot.heading, predator.cell);
  if (look != Look.exact) view = withNoise(slot, world, view, room.at(index));
  if (look == Look.sensed) predator.view = view;
  return view;
}

/** @inline */
function outranks(view: View, predator: Predator, rivalView: View, rival: Predator): bool {
  if (view.score != rivalView.score) return view.score > rivalView.score;
  if (view.certainty != rivalView.certainty) return view.certainty > rivalView.certainty;
  if (view.distance != rivalView.distance) return view.distance < rivalView.distance;
  return addressOf(predator.cell) > addressOf(rival.cell);
}

/** The three noisy looks that a percept reports. @inline */
export function takeLooks(slot: Slot, world: World): void {
  const vantage = world.vantage(slot.cell, slot.night);
  slot.foodView = withNoise(slot, world, lookAtFood(slot, world, vantage), slot.noisyViews.at(Target.food));
  slot.shelterView = withNoise(slot, world, lookAtShelter(slot, vantage), slot.noisyViews.at(Target.shelter));
  slot.predatorView = lookAtPredators(slot, world, vantage, Look.sensed);
}

/** The view itself if noise leaves it alone, or else a disturbed copy, in `room`. @inline */
export function withNoise(slot: Slot, world: World, view: View, room: View): View {
  return NOISE && world.visualNoise && view.certainty > 0 ? disturb(slot, world, view, room) : view;
}

function disturb(slot: Slot, world: World, view: View, noisy: View): View {
  const stream = slot.stream(StreamName.visual);
  let certainty = clamp(view.certainty + stream.jitter(world.visual_certainty_jitter));
  if (world.visual_dropout_prob > 0) certainty *= 1 - when(stream.unit() < world.visual_dropout_prob, 0.5);

  for (let at: usize = 0; at < strideOf<View>(); at += 16)
    v128.store(addressOf(noisy) + at, v128.load(addressOf(view) + at));
  noisy.judge(certainty, (i32(view.visible) & i32(certainty >= world.visibility_binary_threshold)) != 0);
  if (noisy.visible) {
    if (view.dx != 0) noisy.dx = f32(clampSigned(view.dx + stream.jitter(world.visual_direction_jitter)));
    if (view.dy != 0) noisy.dy = f32(clampSigned(view.dy + stream.jitter(world.visual_direction_jitter)));
  } else {
    noisy.dx = 0;
    noisy.dy = 0;
  }
  return noisy;
}
