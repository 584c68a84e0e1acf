// A scripted spider that reads only the 75 signals, and knows how late its own body is. It eats by
// day, goes home at night, gives predators a wide berth, and looks about when it smells what it cannot see.

import { Drive } from "../inner/inner";
import { addressOf } from "../support/arrays";
import { NOISE } from "../support/features";
import { Action } from "../world/directions";
import { Percept, Signal } from "../world/percept";
import { Slot } from "../world/slot";
import { World } from "../world/world";
import {
  after,
  beginOdometry,
  cellsBetween,
  comingHeading,
  ODOMETRY_BYTES,
  Odometry,
  pairOf,
  updateOdometry,
  willCross,
} from "./odometry";

// Levels of hunger.
const FULL: f32 = 0.08;
const PECKISH: f32 = 0.2;
/** Low enough to get home before rest becomes impossible. */
const FED_FOR_THE_NIGHT: f32 = 0.45;
const FAMISHED: f32 = 0.69;

/** Of fatigue or sleep debt. */
const TIRED: f32 = 0.6;
/** In cells. */
const SAFE_DISTANCE: f32 = 3.5;
/** What the greatest aversion adds to that. */
const WARY_DISTANCE: f32 = 6;
const TICKS_BETWEEN_SCANS = 8;

// What a move costs, against one cell of progress.
const REVISIT_COST: f32 = 1.5;
const WALL_COST: f32 = 8;
const DANGER_COST: f32 = 0.8;

/** For a forager that nothing else tells which drive to follow. */
export const OWN_CHOICE = -1;

@unmanaged
export class Forager extends Odometry {
  food: v128;
  home: v128;
  homeDepth: f32;
  knowsFood: bool;
  homing: bool;
  /** Under a motor delay it acts on what its pending actions will have done, not only on where they lead. */
  looksAhead: bool;
  /** In cells. */
  safeDistance: f32;
  /** Goes up whenever the goal changes. */
  trip: u8;
  lastScan: i32;
}

export const FORAGER_BYTES: usize = ((offsetof<Forager>() + 15) & ~15) + ODOMETRY_BYTES;

/** Of the slot it reads only the count of steps and the delays. `aversion` is to the predator at hand. @inline */
export function forage(self: Forager, row: Percept, slot: Slot, aversion: f32, drive: i32): Action {
  const steps = slot.steps;
  if (steps == 0) begin(self, slot.world, row);
  self.safeDistance = SAFE_DISTANCE + WARY_DISTANCE * aversion;
  const here = updateOdometry(self, row, steps);
  noteHome(self, row);
  noteFood(self, row, here, steps);
  const action = act(self, row, here, steps, drive);
  self.noteAction(steps, action);
  return action;
}

function begin(self: Forager, world: World, row: Percept): void {
  memory.fill(addressOf(self), 0, FORAGER_BYTES);
  self.looksAhead = world.motor_delay > 0;
  beginOdometry(self, addressOf(self) + FORAGER_BYTES - ODOMETRY_BYTES, world, row);
}

/** Home is the deepest shelter met so far, or failing that the last one seen. @inline */
function noteHome(self: Forager, row: Percept): void {
  const depth = row.get(Signal.shelter_role_level);
  if (depth > 0 && depth >= self.homeDepth) {
    self.home = self.sensedAt;
    self.homeDepth = depth;
  } else if (self.homeDepth == 0 && row.get(Signal.shelter_memory_age) < 1) {
    self.home = f32x4.nearest(self.placeOf(row, Signal.shelter_memory_dx));
  }
}

/** A fresh memory is of the same food as the view, without its jitter. @inline */
function noteFood(self: Forager, row: Percept, here: v128, steps: i32): void {
  const remembered = row.get(Signal.food_memory_age) == 0;
  if (remembered || row.get(Signal.food_visible) > 0) {
    const food = f32x4.nearest(self.placeOf(row, remembered ? Signal.food_memory_dx : Signal.food_dx));
    const asGoodAsEaten = NOISE && self.looksAhead && willCross(self, food, steps);
    if (!asGoodAsEaten) {
      if (!self.knowsFood || cellsBetween(here, food) <= cellsBetween(here, self.food)) self.food = food;
      if (!self.knowsFood) self.trip++;
      self.knowsFood = true;
    }
  }
  if (self.knowsFood && (cellsBetween(here, self.food) == 0 || self.patch(self.food).bumps > 0)) {
    self.knowsFood = false;
    self.trip++;
  }
}

/** @inline */
function act(self: Forager, row: Percept, here: v128, steps: i32, drive: i32): Action {
  const predator = whereIsPredator(self, row);
  const endangered = cellsBetween(here, predator) < self.safeDistance;
  const hunger = row.get(Signal.hunger);
  const sleepy = row.get(Signal.night) > 0 || row.get(Signal.fatigue) > TIRED || row.get(Signal.sleep_debt) > TIRED;
  const wantsRest = sleepy && hunger < select(FAMISHED, FED_FOR_THE_NIGHT, self.homing);
  const sated = hunger > 0 && hunger < select(PECKISH, FULL, self.homing);
  const hiding = endangered && self.patch(here).sheltered && hunger < FED_FOR_THE_NIGHT;
  const homing = drive == OWN_CHOICE ? wantsRest || sated || hiding : drive == Drive.flee || drive == Drive.rest;
  if (homing != self.homing) self.trip++;
  self.homing = homing;

  if (homing) {
    if (self.patch(here).sheltered && cellsBetween(here, self.home) == 0) return Action.STAY;
    return stepToward(self, here, self.home, predator, endangered);
  }
  const exploring = drive == Drive.explore;
  if (self.knowsFood && !exploring) return stepToward(self, here, self.food, predator, endangered);

  if (exploring || row.get(Signal.food_smell_strength) == 0) {
    return stepToward(self, here, f32x4.add(here, headingOf(self, row, steps)), predator, endangered);
  }
  const scent = self.placeOf(row, Signal.food_smell_dx);
  // Smells from all sides cancel out, and then only looking helps.
  if (cellsBetween(here, scent) < 1.5 && steps - self.lastScan >= TICKS_BETWEEN_SCANS && !endangered) {
    self.lastScan = steps;
    return turnAside(row, headingOf(self, row, steps));
  }
  return stepToward(self, here, scent, predator, endangered);
}

/** @inline */
function headingOf(self: Forager, row: Percept, steps: i32): v128 {
  return NOISE && self.looksAhead ? comingHeading(self, row, steps) : pairOf(row, Signal.heading_dx);
}

/** Far away, if there is no sign of one. @inline */
function whereIsPredator(self: Forager, row: Percept): v128 {
  if (row.get(Signal.recent_contact) >= 1) return self.sensedAt;
  if (row.get(Signal.predator_visible) > 0) return self.placeOf(row, Signal.predator_dx);
  if (row.get(Signal.predator_smell_strength) > 0.4) return self.placeOf(row, Signal.predator_smell_dx);
  if (row.get(Signal.predator_trace_strength) > 0) return self.placeOf(row, Signal.predator_trace_dx);
  return f32x4.splat(1e6);
}

/** An ORIENT at right angles to the heading, on the side where the smell lies. @inline */
function turnAside(row: Percept, heading: v128): Action {
  if (f32x4.extract_lane(heading, 0) != 0)
    return row.get(Signal.food_smell_dy) < 0 ? Action.ORIENT_UP : Action.ORIENT_DOWN;
  return row.get(Signal.food_smell_dx) < 0 ? Action.ORIENT_LEFT : Action.ORIENT_RIGHT;
}

/** The cheapest move. Cells grow dearer with each visit of a trip, which leads round any obstacle. */
function stepToward(self: Forager, here: v128, goal: v128, predator: v128, endangered: bool): Action {
  const trip = self.trip;
  const underfoot = self.patch(here);
  underfoot.visits = underfoot.trip == trip ? min<u8>(underfoot.visits, 100) + 1 : 1;
  underfoot.trip = trip;

  let cheapest = i32.MAX_VALUE;
  for (let move = Action.MOVE_UP; move <= Action.MOVE_RIGHT; move++) {
    const next = after(here, move);
    const patch = self.patch(next);
    const gap = f32x4.abs(f32x4.sub(goal, next));
    // Of two moves that both gain a cell, this favours the one along the longer side.
    const longerSide = f32x4.extract_lane(f32x4.pmax(gap, f32x4.shuffle(gap, gap, 1, 0, 2, 3)), 0);
    let cost = cellsBetween(goal, next) + 0.1 * longerSide;
    cost +=
      REVISIT_COST * f32(select<i32>(patch.visits, 0, patch.trip == trip)) +
      WALL_COST * f32(i32(patch.bumps) * patch.bumps);
    if (endangered && !patch.sheltered) {
      const closeness = max<f32>(0, self.safeDistance - cellsBetween(next, predator));
      cost += DANGER_COST * closeness * closeness;
    }
    // Positive floats order as their bits do, which leaves room for the move in the lowest two.
    cheapest = min(cheapest, (reinterpret<i32>(cost) & ~3) | move);
  }
  return cheapest & 3;
}
