// Each centre's inborn response: the first of its rules that applies.

import { Action } from "../world/directions";
import { Percept, Signal } from "../world/percept";

export enum Reflex {
  none,
  visual,
  sensory,
  hunger,
  sleep,
  alert,
}

const NO_RESPONSE: Action = -1;

const HUNGRY: f32 = 0.35;
/** Too hungry to be kept in the shelter. */
const FAMISHED: f32 = 0.6;
const TIRED: f32 = 0.45;
const STRONG_SMELL: f32 = 0.55;
const HURT: f32 = 0.2;

/** Along the larger axis, and sideways on a tie. */
function along(row: Percept, dx: Signal, sign: f32): Action {
  const x = sign * row.get(dx);
  const y = sign * row.get(dx + 1);
  if (x == 0 && y == 0) return NO_RESPONSE;
  if (abs(x) >= abs(y)) return x < 0 ? Action.MOVE_LEFT : Action.MOVE_RIGHT;
  return y < 0 ? Action.MOVE_UP : Action.MOVE_DOWN;
}

/** @inline */
function toward(row: Percept, dx: Signal): Action {
  return along(row, dx, 1);
}

/** @inline */
function awayFrom(row: Percept, dx: Signal): Action {
  return along(row, dx, -1);
}

/** @inline */
function has(row: Percept, signal: Signal): bool {
  return row.get(signal) > 0;
}

/** @inline */
function remembers(row: Percept, age: Signal): bool {
  return row.get(age) < 1;
}

function visual(row: Percept): Action {
  if (has(row, Signal.predator_visible)) return awayFrom(row, Signal.predator_dx);
  if (has(row, Signal.night) && has(row, Signal.shelter_visible)) return toward(row, Signal.shelter_dx);
  return toward(row, Signal.food_dx);
}

function sensory(row: Percept): Action {
  if (row.get(Signal.predator_smell_strength) > STRONG_SMELL || row.get(Signal.recent_pain) > HURT) {
    return awayFrom(row, Signal.predator_smell_dx);
  }
  return row.get(Signal.hunger) > HUNGRY ? toward(row, Signal.food_smell_dx) : NO_RESPONSE;
}

function hunger(row: Percept): Action {
  if (has(row, Signal.on_food)) return Action.STAY;
  if (has(row, Signal.food_visible)) return toward(row, Signal.food_dx);
  return toward(row, has(row, Signal.food_smell_strength) ? Signal.food_smell_dx : Signal.food_memory_dx);
}

function sleep(row: Percept): Action {
  const sleepy = has(row, Signal.night) || max(row.get(Signal.fatigue), row.get(Signal.sleep_debt)) > TIRED;
  if (!sleepy || row.get(Signal.hunger) > FAMISHED) return NO_RESPONSE;
  if (has(row, Signal.on_shelter)) return Action.STAY;
  return toward(row, remembers(row, Signal.shelter_memory_age) ? Signal.shelter_memory_dx : Signal.shelter_trace_dx);
}

function alert(row: Percept): Action {
  const sensed = has(row, Signal.predator_visible) || row.get(Signal.predator_smell_strength) > STRONG_SMELL;
  if (has(row, Signal.on_shelter) && (sensed || row.get(Signal.recent_pain) > HURT)) return Action.STAY;
  if (has(row, Signal.predator_visible)) return awayFrom(row, Signal.predator_dx);
  if (remembers(row, Signal.predator_memory_age)) return awayFrom(row, Signal.predator_memory_dx);
  if (has(row, Signal.predator_trace_strength)) return awayFrom(row, Signal.predator_trace_dx);
  return toward(row, Signal.escape_memory_dx);
}

export function respond(reflex: Reflex, row: Percept): Action {
  if (reflex == Reflex.visual) return visual(row);
  if (reflex == Reflex.sensory) return sensory(row);
  if (reflex == Reflex.hunger) return hunger(row);
  if (reflex == Reflex.sleep) return sleep(row);
  return reflex == Reflex.alert ? alert(row) : NO_RESPONSE;
}
