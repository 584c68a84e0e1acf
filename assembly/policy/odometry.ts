// Dead reckoning from the signals alone: where the forager thinks it is, and the ground it has met.
//
// Places are pairs of float32 lanes (x, y), in cells from where the episode began.

import { Action, isMove, signalsOf } from "../world/directions";
import { Percept, Signal } from "../world/percept";
import { World } from "../world/world";

/** The sketch of the ground wraps around at this many cells each way. */
const SKETCH_SIDE = 32;
/** Assumed until an offset says otherwise: a map twelve cells across. */
const USUAL_CELL_SIZE: f32 = 1.0 / 11;
/** The forager waits this many ticks for its first percept to change. */
const MOST_LEARNT_DELAY = 15;
/** A power of two, above the longest perceptual and motor delays together. */
const REMEMBERED_ACTIONS = 64;
/** Bumps that make a cell count as a wall. One could be a slip. */
const WALL_BUMPS: u8 = 2;

@unmanaged
class Patch {
  /** Visits count only during the trip on which they were made. */
  trip: u8;
  visits: u8;
  bumps: u8;
  sheltered: bool;
}

/** What lies apart from the record: a byte for each remembered action, and then the sketch. */
export const ODOMETRY_BYTES: usize = REMEMBERED_ACTIONS + SKETCH_SIDE * SKETCH_SIDE * 4;

@unmanaged
export class Odometry {
  /** Where the last percept was sensed. */
  sensedAt: v128;
  /** A cell's width and height as a share of the map's, learnt from the smallest offsets met. */
  cellSize: v128;
  smallestOffset: v128;
  /** A ring of the latest actions, by step. */
  actions: usize;
  firstHunger: f32;
  /** How many of the latest actions have yet to show in a percept. */
  delay: i32;
  delayKnown: bool;
  sketch: usize;

  /** Adding 1.5 × 2²³ leaves a whole number in the low bits of its float. */
  @inline patch(place: v128): Patch {
    const cell = v128.and(f32x4.add(place, f32x4.splat(12582912)), i32x4.splat(SKETCH_SIDE - 1));
    return changetype<Patch>(
      this.sketch + usize(i32x4.extract_lane(cell, 0) * SKETCH_SIDE + i32x4.extract_lane(cell, 1)) * 4,
    );
  }

  /** STAY for a step before the first. */
  @inline actionAt(step: i32): Action {
    return load<u8>(this.actions + usize(step & (REMEMBERED_ACTIONS - 1)));
  }

  @inline noteAction(step: i32, action: Action): void {
    store<u8>(this.actions + usize(step & (REMEMBERED_ACTIONS - 1)), action);
  }

  /** The place that a pair of direction signals points to. */
  @inline placeOf(row: Percept, dx: Signal): v128 {
    return f32x4.add(this.sensedAt, f32x4.div(pairOf(row, dx), this.cellSize));
  }
}

/** @inline */
export function pairOf(row: Percept, dx: Signal): v128 {
  return v128.load64_zero(row.address(dx));
}

/** @inline */
export function after(place: v128, move: Action): v128 {
  return f32x4.add(place, v128.load64_zero(signalsOf(move)));
}

/** @inline */
export function cellsBetween(a: v128, b: v128): f32 {
  const gap = f32x4.abs(f32x4.sub(a, b));
  return f32x4.extract_lane(gap, 0) + f32x4.extract_lane(gap, 1);
}

/** `room` is the address of `ODOMETRY_BYTES` zeroed bytes. */
export function beginOdometry(self: Odometry, room: usize, world: World, row: Percept): void {
  self.actions = room;
  self.sketch = room + REMEMBERED_ACTIONS;
  memory.fill(self.actions, u8(Action.STAY), REMEMBERED_ACTIONS);
  // A perceptual delay is learnt from how long the first percept repeats. No signal tells a late
  // move from one that slipped, so a motor delay is known from birth, as is a delay too long to wait out.
  self.delayKnown = world.motor_delay > 0 || world.delay > MOST_LEARNT_DELAY;
  if (self.delayKnown) self.delay = world.delay + world.motor_delay;
  self.cellSize = f32x4.splat(USUAL_CELL_SIZE);
  self.smallestOffset = f32x4.splat(2);
  self.firstHunger = row.get(Signal.hunger);
}

/** Takes in a percept, and gives the place that the actions since then should have led to. @inline */
export function updateOdometry(self: Odometry, row: Percept, steps: i32): v128 {
  const lastMove = pairOf(row, Signal.last_move_dx);
  const moved = v128.any_true(lastMove);
  if (!self.delayKnown) {
    self.delayKnown = moved || row.get(Signal.hunger) != self.firstHunger || steps > MOST_LEARNT_DELAY;
    if (!self.delayKnown) self.delay = steps;
  }
  const outcomeOf = self.actionAt(steps - 1 - self.delay);
  if (self.delayKnown && !moved && isMove(outcomeOf)) {
    const patch = self.patch(after(self.sensedAt, outcomeOf));
    if (patch.bumps < WALL_BUMPS) patch.bumps++;
  }
  self.sensedAt = f32x4.add(self.sensedAt, lastMove);
  self.patch(self.sensedAt).bumps = 0;
  self.patch(self.sensedAt).sheltered = row.get(Signal.on_shelter) > 0;
  learnCellSize(self, pairOf(row, Signal.shelter_memory_dx));
  learnCellSize(self, pairOf(row, Signal.food_memory_dx));

  let place = self.sensedAt;
  for (let step = steps - self.delay; step < steps; step++) place = afterStep(self, place, step);
  return place;
}

/** Where the action of `step` should lead from `place`. @inline */
function afterStep(self: Odometry, place: v128, step: i32): v128 {
  const action = self.actionAt(step);
  return isMove(action) && self.patch(after(place, action)).bumps == 0 ? after(place, action) : place;
}

/** Whether the actions that have yet to show lead over `goal`. */
export function willCross(self: Odometry, goal: v128, steps: i32): bool {
  let place = self.sensedAt;
  for (let step = steps - self.delay; step < steps; step++) {
    place = afterStep(self, place, step);
    if (cellsBetween(place, goal) == 0) return true;
  }
  return false;
}

/** The heading once those actions are done. */
export function comingHeading(self: Odometry, row: Percept, steps: i32): v128 {
  for (let step = steps - 1; step >= steps - self.delay; step--) {
    const action = self.actionAt(step);
    if (action != Action.STAY) return v128.load64_zero(signalsOf(isMove(action) ? action : action - Action.ORIENT_UP));
  }
  return pairOf(row, Signal.heading_dx);
}

/** Remembered offsets are whole numbers of cells, and no noise touches them. @inline */
function learnCellSize(self: Odometry, offset: v128): void {
  const size = f32x4.abs(offset);
  const isSmaller = v128.and(f32x4.gt(size, f32x4.splat(0)), f32x4.lt(size, self.smallestOffset));
  self.smallestOffset = v128.bitselect(size, self.smallestOffset, isSmaller);
  self.cellSize = v128.bitselect(size, self.cellSize, isSmaller);
}
