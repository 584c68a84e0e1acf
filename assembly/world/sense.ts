// Writes the 75 signals. All the drawing of noise is done by then, by `takeLooks` and
// `takeSmells`, so a percept can be written late, or twice, or never.

import { addressOf } from "../support/arrays";
import { both, either, least, most, near, when } from "../support/numbers";
import { View } from "../tables/views";
import { NO_DIRECTION, signalsOf } from "./directions";
import { Percept, Signal } from "./percept";
import { Mode, NEVER, Slot, Target } from "./slot";
import { Surroundings, World } from "./world";

const THIRDS = memory.data<f32>([0, 1.0 / 3, 2.0 / 3, 1]);
/** The signals of no dominant predator, a visual one and an olfactory one. */
const DOMINANCE = memory.data<f32>([1, 0, 0, 0, 1, 0, 0, 0, 1]);

/** @inline */
export function sense(slot: Slot, world: World, percept: Percept): void {
  const around = world.around(slot.cell);
  senseView(percept, Signal.food_visible, slot.foodView);
  senseView(percept, Signal.shelter_visible, slot.shelterView);
  senseView(percept, Signal.predator_visible, slot.predatorView);
  percept.setThree(Signal.food_smell_strength, addressOf(slot.foodSmell));
  percept.setThree(Signal.predator_smell_strength, addressOf(slot.predatorSmell));
  senseThreats(slot, world, around, percept);

  senseTrace(slot, world, around, percept, Target.food, Signal.food_trace_dx, Signal.food_trace_strength);
  senseTrace(slot, world, around, percept, Target.shelter, Signal.shelter_trace_dx, Signal.shelter_trace_strength);
  senseTrace(slot, world, around, percept, Target.predator, Signal.predator_trace_dx, Signal.predator_trace_strength);
  senseMemory(slot, around, percept, Target.food, Signal.food_memory_dx, world.food_ttl);
  senseMemory(slot, around, percept, Target.shelter, Signal.shelter_memory_dx, world.shelter_ttl);
  senseMemory(slot, around, percept, Target.predator, Signal.predator_memory_dx, world.predator_ttl);
  senseMemory(slot, around, percept, Target.escape, Signal.escape_memory_dx, world.escape_ttl);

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
function senseThreats(slot: Slot, world: World, around: Surroundings, percept: Percept): void {
  let visual = 0.0;
  let olfactory = 0.0;
  for (let index = 0; index < world.predator_count; index++) {
    const predator = slot.predators.at(index);
    const profile = predator.profile;
    const view = predator.view;
    const distance = around.to(predator.cell).distance;
    if (profile.olfactory) {
      const evidence = most(predator.scent, 0.5 * view.certainty);
      olfactory = most(olfactory, 0.55 * evidence + 0.45 * near(distance, profile.smell_range));
    } else {
      const evidence = most(view.certainty, view.occludedSignal);
      visual = most(visual, 0.55 * evidence + 0.45 * near(distance, profile.vision_range));
    }
  }
  percept.set(Signal.visual_predator_threat, f32(visual));
  percept.set(Signal.olfactory_predator_threat, f32(olfactory));
  const dominant = i32(visual + olfactory > 0) + i32(olfactory > visual);
  percept.setThree(Signal.dominant_predator_none, DOMINANCE + dominant * 12);

  const mode = slot.watchedPredator.mode;
  const noticed = either(slot.predatorView.visible, slot.predatorView.occluded);
  const hunting = either(mode == Mode.CHASE, mode == Mode.INVESTIGATE);
  percept.set(Signal.predator_motion_salience, f32(when(both(noticed, hunting), world.predator_motion_bonus)));
}

/** An empty trace points at the spider's own cell, with no heading. @inline */
function senseTrace(
  slot: Slot,
  world: World,
  around: Surroundings,
  percept: Percept,
  target: Target,
  direction: Signal,
  strengthAndHeading: Signal,
): void {
  const trace = slot.trace(target);
  const strength = trace.certainty * world.traceFading.get(min(slot.ageOf(trace), world.traceLife));
  const alive = reinterpret<i32>(strength) != 0;
  percept.setTwo(direction, around.to(select(trace.cell, slot.cell, alive)).signals);
  percept.set(strengthAndHeading, strength);
  percept.setTwo(strengthAndHeading + 1, signalsOf(select(trace.heading, NO_DIRECTION, alive)));
}

/** @inline */
function senseMemory(
  slot: Slot,
  around: Surroundings,
  percept: Percept,
  target: Target,
  first: Signal,
  ttl: u32,
): void {
  const memory = slot.memory(target);
  const age = slot.ageOf(memory);
  percept.setTwo(first, around.to(select(memory.cell, slot.cell, age <= ttl)).signals);
  percept.set(first + 2, f32(i32(min(age, ttl))) / f32(i32(ttl)));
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
  const scannedAt = select(NEVER, slot.scannedAt, slot.heading == NO_DIRECTION);
  percept.set(Signal.foveal_scan_age, f32(least(1, f64(u32(slot.tick - scannedAt)) / most(1, world.max_scan_age))));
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
