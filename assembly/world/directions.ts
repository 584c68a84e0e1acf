// Actions, and the nine directions that a heading or a move can have.

export enum Action {
  MOVE_UP,
  MOVE_DOWN,
  MOVE_LEFT,
  MOVE_RIGHT,
  STAY,
  ORIENT_UP,
  ORIENT_DOWN,
  ORIENT_LEFT,
  ORIENT_RIGHT,
}

export const ACTION_COUNT = 9;

/**
 * Directions 0 to 3 are those of the moves, and 4 to 7 the diagonals: one for each 16-bit lane of a
 * vector. The zero direction is lane 4 of a second vector, which repeats the first four, so that
 * from any heading one vector covers every ORIENT too.
 */
export const NO_DIRECTION = 12;
export const DIRECTION_SLOTS = 16;

/** Each direction's dx and dy. */
const DIRECTIONS = memory.data<f32>([
  0, -1, 0, 1, -1, 0, 1, 0, -1, -1, -1, 1, 1, -1, 1, 1, 0, -1, 0, 1, -1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0,
]);

/** The address of a direction's dx and dy, as float32. @inline */
export function signalsOf(direction: i32): usize {
  return DIRECTIONS + usize(direction) * 8;
}

export function xOf(direction: i32): i32 {
  return i32(load<f32>(signalsOf(direction)));
}

export function yOf(direction: i32): i32 {
  return i32(load<f32>(signalsOf(direction), 4));
}

export function directionOf(dx: i32, dy: i32): i32 {
  let direction = 0;
  while (xOf(direction) != dx || yOf(direction) != dy) direction++;
  return direction;
}

export function directionOfAction(action: Action): i32 {
  return action == Action.STAY ? NO_DIRECTION : action % Action.ORIENT_UP;
}

/** A cell's four neighbours are numbered in cell order: left, up, down, right. */
export function directionOfNeighbour(neighbour: i32): i32 {
  return neighbour == 3 ? Action.MOVE_RIGHT : (neighbour + 2) % 3;
}

/** @inline */
export function isMove(action: Action): bool {
  return action < Action.STAY;
}

/** @inline */
export function isOrient(action: Action): bool {
  return action > Action.STAY;
}
