// What the pressures ask for, and which of the four drives gets its way. After Orrin.

import {
  all,
  flushed,
  greater,
  laneOfLargest,
  largestOfLanes,
  lesser,
  oneIf,
  onlyLane,
  positive,
  sumOfLanes,
} from "../support/vectors";
import { Percept, Signal } from "../world/percept";
import { Control, Inner, InnerSignal, Previous } from "./inner";
import { appetiteOf, curiosityOf, frustrationOf, painOf, threatOf, toward, wearinessOf } from "./pressures";

const HIJACK: f32 = 0.7;
const TAKEOVER: f32 = 0.85;
const BOUT_STEPS = 5;
const NOBODY = -1;

export function beginDrives(inner: Inner, newborn: bool): void {
  const control = inner.control;
  if (newborn) {
    control.costs = control.counts = all(0);
    control.values = all(0.5);
  }
  const demands = demandsOf(control);
  startBout(control, demands);
  report(inner, demands);
}

/** @inline */
export function steerDrives(inner: Inner, row: Percept): void {
  const control = inner.control;
  const current = onlyLane(control.drive);
  control.costs = flushed(toward(control.costs, all(effortOf(row, inner.previous)), v128.and(all(0.2), current)));
  const demands = demandsOf(control);
  const hijacker = hijackerAmong(demands);
  if (i32(++control.boutSteps == BOUT_STEPS) | (i32(hijacker != NOBODY) & i32(hijacker != control.drive))) {
    const payoff = lesser(1, greater(0, 0.5 + control.rewardLevel - control.boutStartLevel));
    control.counts = f32x4.add(control.counts, v128.and(all(1), current));
    control.values = toward(control.values, all(payoff), v128.and(f32x4.div(all(1), control.counts), current));
    startBout(control, demands);
  }
  report(inner, demands);
}

/** @inline */
function effortOf(row: Percept, previous: Previous): f32 {
  const losses = f32x4(
    row.get(Signal.hunger) - previous.hunger,
    row.get(Signal.fatigue) - previous.fatigue,
    previous.health - row.get(Signal.health),
    0,
  );
  return lesser(1, 10 * sumOfLanes(positive(losses)));
}

/** To flee, forage, rest and explore. @inline */
function demandsOf(control: Control): v128 {
  const flee = threatOf(control) + painOf(control) - threatOf(control) * painOf(control);
  const explore = lesser(1, curiosityOf(control) + 0.5 * frustrationOf(control));
  return f32x4(lesser(1, flee), appetiteOf(control), wearinessOf(control), explore);
}

/** Exploring is never urgent. @inline */
function urgentAmong(demands: v128): v128 {
  return f32x4.replace_lane(demands, 3, 0);
}

/** @inline */
function urgencyOf(demands: v128): f32 {
  return f32x4.extract_lane(largestOfLanes(urgentAmong(demands)), 0);
}

/** @inline */
function hijackerAmong(demands: v128): i32 {
  return select(laneOfLargest(urgentAmong(demands)), NOBODY, urgencyOf(demands) >= HIJACK);
}

/** Unless attention is hijacked, a bandit chooses: by demand, past payoff, novelty and cost. */
function startBout(control: Control, demands: v128): void {
  const novelty = f32x4.sqrt(
    f32x4.div(all(Mathf.log(sumOfLanes(control.counts) + 2)), f32x4.add(control.counts, all(1))),
  );
  const reluctance = f32x4.mul(
    f32x4.mul(control.costs, f32x4.sub(all(1), control.values)),
    all(0.12 * (1 + 0.5 * wearinessOf(control))),
  );
  const appeal = f32x4.sub(f32x4.add(f32x4.add(demands, control.values), f32x4.mul(all(0.1), novelty)), reluctance);
  const hijacker = hijackerAmong(demands);
  control.drive = select(laneOfLargest(appeal), hijacker, hijacker == NOBODY);
  control.boutSteps = 0;
  control.boutStartLevel = control.rewardLevel;
}

/** @inline */
function report(inner: Inner, demands: v128): void {
  const control = inner.control;
  const signals = inner.signals;
  const chosen = onlyLane(control.drive);
  const urgency = urgencyOf(demands);
  v128.store(signals.address(InnerSignal.threat), control.pressures);
  v128.store(signals.address(InnerSignal.curiosity), control.laterPressures);
  signals.set(InnerSignal.reward_level, control.rewardLevel);
  signals.set(InnerSignal.activation_level, control.activationLevel);
  v128.store(signals.address(InnerSignal.demand_flee), demands);
  signals.set(InnerSignal.throttle, 1 - wearinessOf(control) * (1 - f32x4.extract_lane(demands, 0)));
  signals.set(InnerSignal.attention, (3 - oneIf(urgency >= HIJACK) - oneIf(urgency >= TAKEOVER)) / 3);
  signals.set(InnerSignal.predicted_cost, sumOfLanes(v128.and(control.costs, chosen)));
  v128.store(signals.address(InnerSignal.drive_flee), v128.and(all(1), chosen));
}
