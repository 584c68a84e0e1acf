// The signals that BIONG's five candidate interfaces add, all derived from the percepts returned.

import { all, flushed, greater, lesser, oneIf } from "../support/vectors";
import { Percept, Signal } from "../world/percept";
import { Slot } from "../world/slot";
import { World } from "../world/world";
import { Candidates, InnerSignal } from "./inner";
import { hasMoved } from "./pressures";

const PAIN_MEMORY_TICKS = 30;

export function forgetCandidates(own: Candidates): void {
  own.damageRate = own.transition = own.threatArousal = own.activity = own.painX = own.painY = 0;
  own.painAge = PAIN_MEMORY_TICKS + 1;
}

/** @inline */
export function menaceOf(row: Percept): f32 {
  return greater(row.get(Signal.predator_certainty), row.get(Signal.predator_smell_strength));
}

/** 0 if either vector is too short to have a direction. @inline */
function cosine(ax: f32, ay: f32, bx: f32, by: f32): f32 {
  const a = ax * ax + ay * ay;
  const b = bx * bx + by * by;
  return (oneIf(lesser(a, b) >= 1e-12) * (ax * bx + ay * by)) / sqrt(greater(a * b, 1e-30));
}

/** @inline */
function fade(value: f32, kept: f32): f32 {
  return f32x4.extract_lane(flushed(all(kept * value)), 0);
}

/** @inline */
function within(value: f32, low: f32): f32 {
  return lesser(1, greater(low, value));
}

/** Food lies toward danger, or the scent of danger wavers. @inline */
function ambiguityOf(row: Percept, earlierX: f32, earlierY: f32): f32 {
  const strength = row.get(Signal.predator_smell_strength);
  const x = row.get(Signal.predator_smell_dx);
  const y = row.get(Signal.predator_smell_dy);
  const alignment = cosine(row.get(Signal.food_smell_dx), row.get(Signal.food_smell_dy), x, y);
  const conflict = sqrt(row.get(Signal.food_smell_strength) * strength) * (1 + alignment);
  return within(0.5 * greater(conflict, strength * (1 - cosine(x, y, earlierX, earlierY))), 0);
}

export function deriveCandidates(slot: Slot, world: World, row: Percept): void {
  const own = slot.inner.candidates;
  const previous = slot.inner.previous;
  const signals = slot.inner.signals;
  const bitten = row.get(Signal.recent_contact) >= 1;
  const health = row.get(Signal.health);
  const fatigue = row.get(Signal.fatigue);
  const night = row.get(Signal.night);

  own.damageRate = fade(own.damageRate, 0.6) + 0.4 * oneIf(bitten) * within((previous.health - health) * (1 / 0.16), 0);
  own.transition = greater(oneIf(night != previous.night), fade(own.transition, 0.8));
  const startle = greater(0, menaceOf(row) - previous.menace) + row.get(Signal.predator_motion_salience);
  own.threatArousal = lesser(1, fade(own.threatArousal, 0.8) + startle);
  own.activity = lesser(1, fade(own.activity, 0.8) + 0.2 * hasMoved(row));
  const contact: f32 = 0.5 * row.get(Signal.recent_pain) * (1 + row.get(Signal.recent_contact));
  const urgency: f32 = 1 - (1 - fatigue) * (1 - row.get(Signal.sleep_debt)) * (1 - 0.3 * night);
  const daytime: f32 = 0.35 + 0.25 * row.get(Signal.day) + 0.4 * own.activity;
  const wakefulness: f32 = (1 - row.get(Signal.sleep_phase_level)) * daytime * (1 - 0.5 * urgency);
  let clock = slot.clock - min(world.delay, slot.steps);
  while (clock < 0) clock += world.cycle;

  signals.set(InnerSignal.smell_ambiguity, ambiguityOf(row, previous.predatorSmellX, previous.predatorSmellY));
  signals.set(InnerSignal.damage_rate, own.damageRate);
  signals.set(InnerSignal.contact_intensity, contact);
  signals.set(InnerSignal.day_night_transition, own.transition);
  signals.set(InnerSignal.circadian_phase, f32(clock) / f32(world.cycle));
  signals.set(InnerSignal.threat_induced_arousal, own.threatArousal);
  signals.set(InnerSignal.activity_level, own.activity);
  signals.set(InnerSignal.metabolic_state, health * greater(0, 1 - 0.6 * row.get(Signal.hunger) - 0.4 * fatigue));
  signals.set(InnerSignal.rest_urgency, urgency);
  signals.set(
    InnerSignal.arousal_level,
    lesser(1, wakefulness + (1 - wakefulness) * greater(own.threatArousal, contact)),
  );

  // The way back to the last bite is counted in steps.
  own.painAge = select(0, min(own.painAge, PAIN_MEMORY_TICKS) + 1, bitten);
  const counting = oneIf(u32(own.painAge - 1) < u32(PAIN_MEMORY_TICKS));
  own.painX = counting * own.painX - counting * row.get(Signal.last_move_dx) + 0;
  own.painY = counting * own.painY - counting * row.get(Signal.last_move_dy) + 0;
  signals.set(InnerSignal.pain_memory_dx, within(own.painX / f32(world.width - 1), -1));
  signals.set(InnerSignal.pain_memory_dy, within(own.painY / f32(world.height - 1), -1));
  signals.set(InnerSignal.pain_memory_age, f32(min(own.painAge, PAIN_MEMORY_TICKS)) / f32(PAIN_MEMORY_TICKS));
}
