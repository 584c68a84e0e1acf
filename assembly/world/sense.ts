// Writes the 75 signals. All the drawing of noise is done by then, by `takeLooks` and
// `drawSmellNoise`, so a percept can be written late, or twice, or never.

import { addressOf } from "../support/arrays";
import { least, most } from "../support/numbers";
import { View } from "../tables/views";
import { NO_DIRECTION, signalsOf } from "./directions";
import { Cell } from "./grid";
import { Percept, Signal } from "./percept";
import { FOOD_SMELL, Memory, Mode, PREDATOR_SMELL, Slot, Target, Trace } from "./slot";
import { sensedScent, sensedSmell } from "./smell";
import { Surroundings, World } from "./world";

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
  senseRecall(slot, world, percept);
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
function senseRecall(slot: Slot, world: World, percept: Percept): void {
  const here = slot.cell;
  const around = world.around(here);
  const now = slot.tick;
  senseMemory(percept, Signal.food_memory_dx, slot.memory(Target.food), world.food_ttl, around, here, now);
  senseMemory(percept, Signal.shelter_memory_dx, slot.memory(Target.shelter), world.shelter_ttl, around, here, now);
  senseMemory(percept, Signal.predator_memory_dx, slot.memory(Target.predator), world.predator_ttl, around, here, now);
  senseMemory(percept, Signal.escape_memory_dx, slot.memory(Target.escape), world.escape_ttl, around, here, now);

  const food = slot.trace(Target.food);
  const shelter = slot.trace(Target.shelter);
  const predator = slot.trace(Target.predator);
  senseTrace(percept, Signal.food_trace_dx, Signal.food_trace_strength, food, world, around, here, now);
  senseTrace(percept, Signal.shelter_trace_dx, Signal.shelter_trace_strength, shelter, world, around, here, now);
  senseTrace(percept, Signal.predator_trace_dx, Signal.predator_trace_strength, predator, world, around, here, now);
}

/** Writes dx, dy and age. An empty memory points at the spider's own cell. @inline */
function senseMemory(
  percept: Percept,
  dx: Signal,
  memory: Memory,
  ttl: u32,
  around: Surroundings,
  here: Cell,
  now: i32,
): void {
  const age = u32(now - memory.writtenAt);
  percept.setTwo(dx, around.to(select(memory.cell, here, age <= ttl)).signals);
  percept.set(dx + 2, f32(i32(min(age, ttl))) / f32(i32(ttl)));
}

/** The heading's two signals follow the strength. @inline */
function senseTrace(
  percept: Percept,
  dx: Signal,
  strength: Signal,
  trace: Trace,
  world: World,
  around: Surroundings,
  here: Cell,
  now: i32,
): void {
  const left = trace.certainty * world.traceFading.get(min(u32(now - trace.writtenAt), world.traceLife));
  const alive = reinterpret<i32>(left) != 0;
  percept.setTwo(dx, around.to(select(trace.cell, here, alive)).signals);
  percept.set(strength, left);
  percept.setTwo(strength + 1, signalsOf(select(trace.heading, NO_DIRECTION, alive)));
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
