// Looking at food, shelter and predators. The geometry is in tables/lines.ts and tables/views.ts.

import { addressOf } from "../support/arrays";
import { NOISE } from "../support/features";
import { both, clamp, clampSigned, when } from "../support/numbers";
import { StreamName } from "../support/random";
import { noViewKey, Vantage, View } from "../tables/views";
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

/** The nearest food in sight with a clear line, or else the nearest without. @inline */
export function lookAtFood(slot: Slot, vantage: Vantage, heading: i32): View {
  return vantage.views.at(slot.foodKeys.get(heading & 7));
}

/** @inline */
export function lookAtShelter(vantage: Vantage, heading: i32): View {
  return vantage.views.at(vantage.shelterKeys.get(heading));
}

/** Looks at each predator alone, and gives the most striking view. @inline */
export function lookAtPredators(slot: Slot, world: World, vantage: Vantage, heading: i32, look: Look): View {
  let watched = slot.predators.at(0);
  let best = world.hasPredators
    ? lookAtPredator(slot, world, vantage, heading, look, 0)
    : vantage.views.at(noViewKey(world));
  for (let index = 1; world.hasPredator(index); index++) {
    const view = lookAtPredator(slot, world, vantage, heading, look, index);
    if (view.hasCell && outranks(view, slot.predators.at(index), best, watched)) {
      best = view;
      watched = slot.predators.at(index);
    }
  }
  if (look == Look.sensed) slot.watchedPredator = watched;
  return best;
}

/** @inline */
function lookAtPredator(slot: Slot, world: World, vantage: Vantage, heading: i32, look: Look, index: i32): View {
  const predator = slot.predators.at(index);
  let view = vantage.views.at(vantage.key(predator.rank, heading));
  if (look != Look.exact && isBlurred(world, view)) {
    view = disturb(
      slot,
      world,
      view,
      (look == Look.sensed ? slot.noisyViews.from(Target.predator) : scratchViews()).at(index),
    );
  }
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
  const vantage = slot.vantage;
  const heading = slot.heading;
  slot.foodView = withNoise(slot, world, lookAtFood(slot, vantage, heading), Target.food);
  slot.shelterView = withNoise(slot, world, lookAtShelter(vantage, heading), Target.shelter);
  slot.predatorView = lookAtPredators(slot, world, vantage, heading, Look.sensed);
}

/** @inline */
export function hasVisualNoise(world: World): bool {
  return NOISE && world.visualNoise;
}

/** @inline */
function isBlurred(world: World, view: View): bool {
  return hasVisualNoise(world) && view.certainty > 0;
}

/** The view itself if noise leaves it alone, or else a disturbed copy. @inline */
export function withNoise(slot: Slot, world: World, view: View, target: Target): View {
  return isBlurred(world, view) ? disturb(slot, world, view, slot.noisyViews.at(target)) : view;
}

function disturb(slot: Slot, world: World, view: View, noisy: View): View {
  const stream = slot.stream(StreamName.visual);
  let certainty = clamp(view.certainty + stream.jitter(world.visual_certainty_jitter));
  if (world.visual_dropout_prob > 0) certainty *= 1 - when(stream.unit() < world.visual_dropout_prob, 0.5);

  noisy.occludedSignal = view.occludedSignal;
  noisy.shift = view.shift;

  noisy.distance = view.distance;
  noisy.hasCell = true;
  noisy.occluded = view.occluded;
  const visible = both(view.visible, certainty >= world.visibility_binary_threshold);
  noisy.judge(certainty, visible, view.occluded, view.nearness);
  const spread = world.visual_direction_jitter;
  noisy.dx = visible && view.dx != 0 ? f32(clampSigned(view.dx + stream.jitter(spread))) : 0;
  noisy.dy = visible && view.dy != 0 ? f32(clampSigned(view.dy + stream.jitter(spread))) : 0;
  return noisy;
}
