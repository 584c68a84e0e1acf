// Seven pressures that integrate experience, after Orrin. Proposals only add up; one writer applies them.

import { addressOf } from "../support/arrays";
import { both } from "../support/numbers";
import { all, flushed, greater, lesser, limited, oneIf, positive, sumOfLanes } from "../support/vectors";
import { Percept, Signal } from "../world/percept";
import { Control, InnerSettings, Previous } from "./inner";

const SATURATION: f32 = 0.85;
/** Outside changes together get at most this share of the budget. */
const OUTSIDE_SHARE: f32 = 0.2;
const DRIFT: f32 = 0.01;
/** A pressure below this has no say in the levels. */
const FAINT: f32 = 0.05;

/** @inline */
export function threatOf(control: Control): f32 {
  return f32x4.extract_lane(control.pressures, 0);
}

/** @inline */
export function painOf(control: Control): f32 {
  return f32x4.extract_lane(control.pressures, 1);
}

/** @inline */
export function appetiteOf(control: Control): f32 {
  return f32x4.extract_lane(control.pressures, 2);
}

/** @inline */
export function wearinessOf(control: Control): f32 {
  return f32x4.extract_lane(control.pressures, 3);
}

/** @inline */
export function curiosityOf(control: Control): f32 {
  return f32x4.extract_lane(control.laterPressures, 0);
}

/** @inline */
export function frustrationOf(control: Control): f32 {
  return f32x4.extract_lane(control.laterPressures, 2);
}

/** @inline */
export function hasMoved(row: Percept): f32 {
  return oneIf(abs(row.get(Signal.last_move_dx)) + abs(row.get(Signal.last_move_dy)) != 0);
}

/** @inline */
function tirednessOf(row: Percept): f32 {
  return greater(row.get(Signal.fatigue), row.get(Signal.sleep_debt));
}

/** Quick successive meals please less. */
export function habituation(recentMeals: f32): f32 {
  return max<f32>(0.18, Mathf.pow(0.68, recentMeals));
}

export function beginPressures(control: Control, settings: InnerSettings, row: Percept, newborn: bool): void {
  const setpoints = settings.setpoints;
  control.pressures = f32x4(setpoints.get(0), setpoints.get(1), row.get(Signal.hunger), tirednessOf(row));
  control.laterPressures = v128.load(addressOf(setpoints), 16);
  control.recentMeals = 0;
  control.inbox = control.laterInbox = all(0);
  if (newborn) {
    control.baselines = v128.load(addressOf(setpoints));
    control.laterBaselines = control.laterPressures;
  }
  findLevels(control);
}

/** `salience` is 0 without aversion. @inline */
export function feelPressures(
  control: Control,
  settings: InnerSettings,
  row: Percept,
  previous: Previous,
  salience: f32,
): void {
  const hunger = row.get(Signal.hunger);
  const seen = row.get(Signal.predator_visible) * row.get(Signal.predator_certainty);
  const danger = greater(greater(seen, 0.5 * row.get(Signal.predator_smell_strength)), salience);
  const fed = previous.hunger - hunger;
  const meal = fed > 0.1;
  const stuck = both(both(!meal, hunger > 0.5), row.get(Signal.food_smell_strength) <= previous.foodSmell);
  const threat = threatOf(control);
  const appetite = appetiteOf(control);
  const frustration = frustrationOf(control);

  // Threat, pain, appetite and weariness each close part of the gap to what causes them.
  const gaps = f32x4.sub(f32x4(danger, row.get(Signal.recent_pain), hunger, tirednessOf(row)), control.pressures);
  const pulls = f32x4.mul(f32x4(0.8, 0.8, 0.5, 0.5), f32x4.pmax(gaps, f32x4(0, 0, -1, -1)));
  const sheltering = f32x4(0.1 * threat * row.get(Signal.shelter_role_level), 0, 0, 0);
  const restlessness: f32 = 0.08 * row.get(Signal.day) * (1 - appetite) * (1 - hasMoved(row));
  const relish: f32 = meal ? 1.5 * habituation(control.recentMeals) * fed : 0;
  let laterSums = f32x4(
    restlessness - 0.15 * curiosityOf(control) * threat,
    relish + 0.5 * greater(0, previous.fatigue - row.get(Signal.fatigue)),
    0.15 * appetite * (1 - frustration) * oneIf(stuck) - 0.5 * frustration * oneIf(meal),
    0,
  );
  control.recentMeals = f32x4.extract_lane(flushed(all(0.95 * control.recentMeals + oneIf(meal))), 0);
  let sums = f32x4.sub(pulls, sheltering);
  if (v128.any_true(v128.or(control.inbox, control.laterInbox))) {
    const asked = sumOfLanes(f32x4.add(f32x4.abs(control.inbox), f32x4.abs(control.laterInbox)));
    const granted = all(lesser(1, (OUTSIDE_SHARE * settings.budget) / greater(asked, 1e-30)));
    sums = f32x4.add(sums, f32x4.mul(granted, control.inbox));
    laterSums = f32x4.add(laterSums, f32x4.mul(granted, control.laterInbox));
    control.inbox = control.laterInbox = all(0);
  }
  write(control, settings, sums, laterSums);
}

/** The writer alone, on eight sums in memory. */
export function writeSums(control: Control, settings: InnerSettings, sums: usize): void {
  write(control, settings, v128.load(sums), v128.load(sums, 16));
  followPressures(control);
}

/** Whether each sum leads further from its setpoint. @inline */
function leadsAway(sums: v128, pressures: v128, setpoints: v128): v128 {
  return v128.bitselect(f32x4.ge(pressures, setpoints), f32x4.le(pressures, setpoints), f32x4.gt(sums, all(0)));
}

/** @inline */
function write(control: Control, settings: InnerSettings, sums: v128, laterSums: v128): void {
  const setpoints = addressOf(settings.setpoints);
  const decays = addressOf(settings.decays);
  const away = leadsAway(sums, control.pressures, v128.load(setpoints));
  const laterAway = leadsAway(laterSums, control.laterPressures, v128.load(setpoints, 16));
  const sizes = f32x4.abs(sums);
  const laterSizes = f32x4.abs(laterSums);
  const agitation: f32 = 2 * sumOfLanes(f32x4.add(v128.and(sizes, away), v128.and(laterSizes, laterAway)));
  const recovery = sumOfLanes(f32x4.add(v128.andnot(sizes, away), v128.andnot(laterSizes, laterAway)));

  // The velocity budget. Recovery is paid for first.
  const budget = settings.budget;
  let recoveryScale: f32 = 1;
  let awayScale = lesser(1, (budget - recovery) / greater(agitation, 1e-30));
  if (recovery > budget) recoveryScale = awayScale = budget / (recovery + agitation);
  const scales = v128.bitselect(all(awayScale), all(recoveryScale), away);
  const laterScales = v128.bitselect(all(awayScale), all(recoveryScale), laterAway);

  control.pressures = settle(
    f32x4.add(control.pressures, f32x4.mul(scales, sums)),
    v128.load(setpoints),
    v128.load(decays),
  );
  control.laterPressures = settle(
    f32x4.add(control.laterPressures, f32x4.mul(laterScales, laterSums)),
    v128.load(setpoints, 16),
    v128.load(decays, 16),
  );
}

/** Drift, and the levels. @inline */
export function followPressures(control: Control): void {
  control.baselines = flushed(toward(control.baselines, control.pressures, all(DRIFT)));
  control.laterBaselines = flushed(toward(control.laterBaselines, control.laterPressures, all(DRIFT)));
  findLevels(control);
}

/** @inline */
export function toward(values: v128, goals: v128, rates: v128): v128 {
  return f32x4.add(values, f32x4.mul(rates, f32x4.sub(goals, values)));
}

/** Decay, and then saturation. @inline */
function settle(pressures: v128, setpoints: v128, decays: v128): v128 {
  const decayed = toward(pressures, setpoints, decays);
  const excess = positive(f32x4.sub(decayed, all(SATURATION)));
  return flushed(limited(f32x4.sub(decayed, f32x4.mul(all(0.25), excess)), 0, 1));
}

/** @inline */
function findLevels(control: Control): void {
  const weights = v128.and(control.pressures, f32x4.ge(control.pressures, all(FAINT)));
  const later = v128.and(control.laterPressures, f32x4.ge(control.laterPressures, all(FAINT)));
  const total = sumOfLanes(f32x4.add(weights, later));
  const share = oneIf(total > 0) / greater(total, FAINT);
  const valence = f32x4.add(
    f32x4.mul(weights, f32x4(-0.65, -0.75, -0.3, -0.3)),
    f32x4.mul(later, f32x4(0.2, 0.9, -0.6, 0)),
  );
  const arousal = f32x4.add(
    f32x4.mul(weights, f32x4(0.8, 0.9, 0.3, -0.35)),
    f32x4.mul(later, f32x4(0.6, 0.65, 0.5, 0)),
  );
  const tone = share * sumOfLanes(arousal);
  const alarm = greater(greater(threatOf(control), 0.9 * painOf(control)), 0.7 * frustrationOf(control));
  control.rewardLevel = share * sumOfLanes(valence);
  control.activationLevel = tone + 0.7 * oneIf(total > 0) * greater(0, alarm - greater(0, tone));
}
