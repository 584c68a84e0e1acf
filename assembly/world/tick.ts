// One tick of the world, stage by stage as docs/world.md tells it.

import { NOISE } from "../support/features";
import { both, either } from "../support/numbers";
import { biteReward, eat, endure, isHurt, payCosts, restIfAble, sufferBite, wakeIf } from "./body";
import { observeDelayed } from "./delay";
import { Action, isMove, isOrient } from "./directions";
import { nearestFoodDistance } from "./food";
import { remember, rememberEscape } from "./memory";
import { face, motionOf, move, slip } from "./motion";
import { Percept } from "./percept";
import { heededDistance, nearestPredatorDistance, takeTurn } from "./predator";
import { escapes, exploration, flightProgress, isDisturbed, narrowRisk, needsProgress, sheltering } from "./progress";
import { Component, earn } from "./reward";
import { senseNow } from "./sense";
import { Look, lookAtPredators, takeLooks } from "./sight";
import { Outcome, Slot } from "./slot";
import { takeSmells } from "./smell";
import { World } from "./world";

/** Plays one action, writes the observation into `row`, and gives the reward. */
export function tick(slot: Slot, action: Action, row: Percept): f64 {
  const world = slot.world;

  // 1. Before.
  const saw = seesPredator(slot, world);

  // 2. Act.
  if (NOISE && world.motorNoise && isMove(action)) action = slip(slot, world, action);
  const motion = motionOf(slot, world, action);
  if (isOrient(action)) scan(slot, world, motion.heading);
  slot.recentOrients = (slot.recentOrients << 1) | u16(isOrient(action));
  if (world.delay > 0) observeDelayed(slot, world, row);
  const origin = slot.cell;
  const foodBefore = slot.foodDistance;
  const predatorBefore = slot.predatorDistance;
  move(slot, motion);

  // 3. Costs.
  const place = world.place(slot.cell, slot.night);
  const predatorAfterMove = nearestPredatorDistance(slot, world);
  const scented = heededDistance(slot, world, predatorAfterMove) <= place.scentThreatDistance;
  const threatened = either(either(saw, scented), feelsThreat(slot, world, predatorBefore));
  const stirred = either(action != Action.STAY, either(threatened, !origin.sheltered));
  let reward = payCosts(slot, world, motion, place, both(slot.restStreak > 0, stirred));

  // 4. Bite.
  let bite = predatorAfterMove == 0 ? sufferBite(slot) : 0;

  // 5. Eat or rest.
  slot.foodDistance = nearestFoodDistance(slot, world);
  reward += slot.foodDistance == 0 ? eat(slot, world, action) : restIfAble(slot, world, action, threatened);

  // 6. Predators, and the bite if there has been none.
  for (let index = 0; index < world.predator_count; index++)
    takeTurn(slot, world, slot.predators.at(index), motion.moved);
  slot.predatorDistance = nearestPredatorDistance(slot, world);
  if (slot.predatorDistance == 0 && bite == 0) bite = sufferBite(slot);
  if (bite > 0) reward += biteReward(bite);

  // 7. Progress.
  const predatorAfter = heededDistance(slot, world, slot.predatorDistance);
  const predatorGain = predatorAfter - predatorBefore;
  const homeGain = i32(origin.homeDistance) - slot.cell.homeDistance;
  const fleeing = either(saw, isHurt(slot, world.predator_escape_contact_threshold));
  reward += narrowRisk(slot, world, predatorAfter);
  reward += needsProgress(slot, world, foodBefore - slot.foodDistance, homeGain);
  if (fleeing) reward += flightProgress(slot, world, action == Action.STAY, predatorGain, homeGain);
  else reward += exploration(slot, world, motion.moved);
  reward += sheltering(slot, world, origin, place.shelterBonus);
  const sees = seesPredator(slot, world);
  slot.sightings += i32(sees);
  const escaped = escapes(slot, world, fleeing, sees, predatorGain);
  wakeIf(slot, isDisturbed(slot, world, predatorAfter));

  // 8. Body.
  reward += endure(slot, world, bite);

  // 9. Time passes.
  advanceClock(slot, world);
  if (escaped) {
    reward += earn(Component.predator_escape, world.predator_escape_bonus);
    slot.escapes++;
    rememberEscape(slot, world);
  }
  remember(slot, world);
  takeSmells(slot, world);
  if (world.delay == 0) senseNow(slot, world, row);
  slot.episodeReturn += reward;
  return reward;
}

/** @inline */
function seesPredator(slot: Slot, world: World): bool {
  const view = lookAtPredators(slot, world, world.vantage(slot.cell, slot.night), Look.glance);
  return view.visibleSignal > world.predator_visibility_threshold;
}

/** An ORIENT senses afresh, without remembering. The smells stand, unless noisy or lost in a restore. @inline */
function scan(slot: Slot, world: World, heading: u8): void {
  face(slot, heading);
  takeLooks(slot, world);
  if ((NOISE && world.olfactoryNoise) || slot.perceptKept) takeSmells(slot, world);
  slot.perceptKept = false;
}

/** @inline */
function feelsThreat(slot: Slot, world: World, predatorDistance: i32): bool {
  const inPain = slot.recentPain > world.predator_threat_recent_pain_threshold;
  const hurt = isHurt(slot, world.predator_threat_contact_threshold);
  return either(predatorDistance <= world.predator_threat_distance_threshold, either(hurt, inPain));
}

/** @inline */
function advanceClock(slot: Slot, world: World): void {
  const clock = select(0, slot.clock + 1, slot.clock + 1 == world.day_length + world.night_length);
  slot.clock = clock;
  slot.night = clock >= world.day_length;
  slot.tick++;
  if (++slot.steps >= world.max_ticks && slot.outcome == Outcome.running) slot.outcome = u8(Outcome.survived);
}
