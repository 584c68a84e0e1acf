// Writes the 75 signals. All the drawing of noise is done by then, by `takeLooks` and
// `drawSmellNoise`, so a percept can be written late, or twice, or never.

import { addressOf } from "../support/arrays";
import { least, most } from "../support/numbers";
import { View } from "../tables/views";
import { signalsOf } from "./directions";
import { Percept, Signal } from "./percept";
import { senseMemories, senseTraces } from "./recall";
import { FOOD_SMELL, Mode, PREDATOR_SMELL, Slot } from "./slot";
import { sensedScent, sensedSmell } from "./smell";
import { World } from "./world";

const THIRDS = memory.data<f32>([0, 1.0 / 3, 2.0 / 3, 1]);
/** The signals of no dominant predator, a visual one and an olfactory one. */
const DOMINANCE = memory.data<f32>([1, 0, 0, 0, 1, 0, 0, 0, 1]);

/** @inline */
export function sense(slot: Slot, world: World, percept: Percept): void {
  senseView(percept, Signal.food_visible, slot.foodView);
  senseView(percept, Signal.shelter_visible, slot.shelterView);
  senseView(percept, Signal.predator_visible, slot.predatorView);
  percept.setThree(Signal.food_smell_strength, addressOf(sensedSmell(slot, world, FOOD_SMELL)));
  percept.setThree(Signal.predator_smell_strength, addressOf(sensedSmell(slot, world, PREDATOR_SMELL)));
  senseThreats(slot, world, percept);
  senseMemories(slot, world, percept);
  senseTraces(slot, world, percept);
  senseBody(slot, world, percept);
  sensePlace(slot, world, percept);
}

/** `sense`, for the callers that are too rare to deserve a copy of their own. */
export function senseNow(slot: Slot, world: World, percept: Percept): void {
  sense(slot, world, percept);
}

/** @inline */
function senseView(percept: Percept, first: Signal, view: View): void {
  percept.setFour(first, addressOf(view));
  percept.set(first + 4, view.dy);
}

/** @inline */
function senseThreats(slot: Slot, world: World, percept: Percept): void {
  let visual = 0.0;
  let olfactory = 0.0;
  let index = 0;
  do {
    if (!world.hasPredators) break;
    const predator = slot.predators.at(index);
    const profile = predator.profile;
    const nearness = 0.45 * profile.nearness.get(predator.distance);
    if (profile.olfactory) {
      olfactory = most(olfactory, 0.55 * most(sensedScent(world, predator), 0.5 * predator.view.certainty) + nearness);
    } else visual = most(visual, 0.55 * predator.view.evidence + nearness);
  } while (world.hasPredator(++index));
  percept.set(Signal.visual_predator_threat, f32(visual));
  percept.set(Signal.olfactory_predator_threat, f32(olfactory));
  const dominant = i32(visual + olfactory > 0) + i32(olfactory > visual);
  percept.setThree(Signal.dominant_predator_none, DOMINANCE + dominant * 12);

  const mode = slot.watchedPredator.mode;
  const salient = (mode == Mode.CHASE || mode == Mode.INVESTIGATE) && slot.predatorView.noticed;
  percept.set(Signal.predator_motion_salience, salient ? f32(world.predator_motion_bonus) : 0);
}

/** @inline */
function senseBody(slot: Slot, world: World, percept: Percept): void {
  percept.set(Signal.recent_pain, f32(slot.recentPain));
  percept.set(Signal.recent_contact, f32(slot.recentContact));
  percept.set(Signal.health, f32(slot.health));
  percept.set(Signal.hunger, f32(slot.hunger));
  percept.set(Signal.fatigue, f32(slot.fatigue));
  percept.set(Signal.sleep_debt, f32(slot.sleepDebt));
  percept.set(Signal.momentum, f32(slot.momentum));
  percept.set(Signal.sleep_phase_level, load<f32>(THIRDS + i32(slot.sleepPhase) * 4));
  percept.set(Signal.rest_streak_norm, load<f32>(THIRDS + min(slot.restStreak, 3) * 4));
  percept.setTwo(Signal.heading_dx, signalsOf(slot.heading));
  percept.setTwo(Signal.last_move_dx, signalsOf(slot.lastMove));
  percept.set(Signal.foveal_scan_age, f32(least(1, f64(u32(slot.tick - slot.scannedAt)) / world.scanAgeSpan)));
}

/** @inline */
function sensePlace(slot: Slot, world: World, percept: Percept): void {
  const place = world.place(slot.cell, slot.night);
  percept.setTwo(Signal.day, place.dayAndNight);
  percept.set(Signal.light, place.light);
  percept.set(Signal.on_shelter, place.onShelter);
  percept.set(Signal.shelter_role_level, place.roleLevel);
  percept.set(Signal.terrain_difficulty, place.difficultySignal);
  percept.set(Signal.on_food, f32(i32(slot.foodDistance == 0)));
}
