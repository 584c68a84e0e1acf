// One tick of the world, stage by stage as docs/world.md tells it.

import { learnFromBite, passOnSalience } from "../inner/aversion";
import { BiteMode, Extension } from "../inner/inner";
import { passOnRetina } from "../inner/retina";
import { NOISE } from "../support/features";
import { both, either } from "../support/numbers";
import { View } from "../tables/views";
import { biteReward, eat, endure, payCosts, restIfAble, sufferBite, wake } from "./body";
import { observeDelayed } from "./delay";
import { Action, isMove, isOrient } from "./directions";
import { pursueGoal, scoreOf, stepsGained } from "./goal";
import { biterOn } from "./guards";
import { remember, rememberEscape } from "./memory";
import { delayed, face, motionOf, move, slip } from "./motion";
import { Percept } from "./percept";
import { heededDistance, movePredators, nearestPredatorDistance } from "./predator";
import { escapes, exploration, flightProgress, isDisturbed, narrowRisk, needsProgress, sheltering } from "./progress";
import { Component, earn } from "./reward";
import { senseNow } from "./sense";
import { hasVisualNoise, Look, lookAtPredators, takeLooks } from "./sight";
import { Outcome, Slot } from "./slot";
import { drawSmellNoise, hasOlfactoryNoise, smellFood } from "./smell";
import { surveyFood, surveyPredators } from "./survey";
import { World } from "./world";

/** Plays one action, writes the observation into `row`, and gives the reward. `feel` must follow it. */
export function tick(slot: Slot, action: Action, row: Percept): f64 {
  const world = slot.world;

  // 1. Before. Without noise, another look would show what the last one did.
  const scoreBefore = world.hasGoal ? scoreOf(slot) : 0;
  const saw = counts(world, hasVisualNoise(world) ? glanceAtPredators(slot, world) : slot.predatorView);

  // 2. Act.
  if (NOISE && world.motor_delay > 0) action = delayed(slot, world, action);
  if (NOISE && world.motorNoise && isMove(action)) action = slip(slot, world, action);
  const motion = motionOf(slot, world, action);
  if (isOrient(action)) scan(slot, world, motion.heading);
  slot.recentOrients = (slot.recentOrients << 1) | u16(isOrient(action));
  if (world.has(Extension.aversion)) passOnSalience(slot, world);
  if (world.has(Extension.retina)) passOnRetina(slot, world);
  if (world.delay > 0) observeDelayed(slot, world, row);
  const origin = slot.cell;
  const foodBefore = slot.foodDistance;
  const predatorBefore = slot.predatorDistance;
  move(slot, motion);
  const gained = world.hasGoal ? stepsGained(slot, world, origin) : 0;

  // The food is next looked at in stage 9, by the light of the coming tick.
  const comingClock = select(0, slot.clock + 1, slot.clock + 1 == world.cycle);
  const comingNight = i32(comingClock >= world.day_length);
  slot.clock = comingClock;
  const vantage = world.vantage(slot.cell, comingNight);
  if (vantage != slot.vantage) {
    slot.vantage = vantage;
    surveyFood(slot, world);
  }

  // 3. Costs.
  const place = world.place(slot.cell, slot.night);
  const predatorAfterMove = nearestPredatorDistance(slot, world);
  const scented = heededDistance(slot, world, predatorAfterMove) <= place.scentThreatDistance;
  const threatened = either(scented, saw || feelsThreat(slot, world, predatorBefore));
  const stirred = either(action != Action.STAY, either(threatened, !origin.sheltered));
  let reward = payCosts(slot, world, motion, place, both(slot.restStreak > 0, stirred));

  // 4. Bite.
  let bite = predatorAfterMove == 0 ? bitten(slot, world, BiteMode.collision) : 0;

  // 5. Eat or rest.
  reward += slot.foodDistance == 0 ? eat(slot, world, action) : restIfAble(slot, world, action, threatened);

  // 6. Predators, and the bite if there has been none.
  movePredators(slot, world, motion.moved);
  surveyPredators(slot, world);
  if (slot.predatorDistance == 0 && bite == 0) bite = bitten(slot, world, BiteMode.strike);
  if (bite > 0) reward += biteReward(bite);

  // 7. Progress.
  const predatorAfter = heededDistance(slot, world, slot.predatorDistance);
  const predatorGain = predatorAfter - predatorBefore;
  const homeGain = i32(origin.homeDistance) - slot.cell.homeDistance;
  const fleeing = saw || slot.recentContact > world.fleeingContact;
  reward += narrowRisk(slot, world, predatorAfter);
  reward += needsProgress(slot, world, foodBefore - slot.foodDistance, homeGain);
  if (fleeing) reward += flightProgress(slot, world, action == Action.STAY, predatorGain, homeGain);
  else reward += exploration(slot, world, motion.moved);
  reward += sheltering(slot, world, origin, place.shelterBonus);
  const sees = counts(world, glanceAtPredators(slot, world));
  if (sees) slot.sightings++;
  const escaped = escapes(slot, world, fleeing, sees, predatorGain);
  if (isDisturbed(slot, world, predatorAfter)) wake(slot);

  // 8. Body.
  reward += endure(slot, world, bite);

  // 9. Time passes.
  slot.tick++;
  slot.night = u8(comingNight);
  if (++slot.steps >= world.max_ticks && slot.outcome == Outcome.running) slot.outcome = u8(Outcome.survived);
  if (escaped) {
    reward += earn(Component.predator_escape, world.predator_escape_bonus);
    slot.escapes++;
    rememberEscape(slot, world);
  }
  if (world.hasGoal) reward = pursueGoal(slot, world, scoreBefore, gained, reward);
  remember(slot, world);
  smellFood(slot, world);
  if (hasOlfactoryNoise(world)) drawSmellNoise(slot, world);
  if (world.delay == 0) senseNow(slot, world, row);
  slot.episodeReturn += reward;
  return reward;
}

/** Gives the damage. @inline */
function bitten(slot: Slot, world: World, mode: BiteMode): f64 {
  if ((world.hasHarmlessKind || world.hasGuards) && biterOn(slot, world, slot.cell) < 0) return 0;
  const damage = sufferBite(slot);
  if (world.has(Extension.aversion)) learnFromBite(slot, world, mode, damage);
  return damage;
}

/** @inline */
function glanceAtPredators(slot: Slot, world: World): View {
  return lookAtPredators(slot, world, world.vantage(slot.cell, slot.night), slot.heading, Look.glance);
}

/** Whether a view counts as seeing a predator. @inline */
function counts(world: World, view: View): bool {
  return view.visibleSignal > world.predator_visibility_threshold;
}

/** An ORIENT senses afresh, without remembering. @inline */
function scan(slot: Slot, world: World, heading: u8): void {
  face(slot, heading);
  takeLooks(slot, world);
  if (hasOlfactoryNoise(world)) drawSmellNoise(slot, world);
  slot.perceptKept = false;
}

/** @inline */
function feelsThreat(slot: Slot, world: World, predatorDistance: i32): bool {
  return (
    predatorDistance <= world.predator_threat_distance_threshold ||
    slot.recentContact > world.threatContact ||
    slot.recentPain > world.predator_threat_recent_pain_threshold
  );
}
