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
export const DIRECTION_COUNT = 9;
export const NO_DIRECTION = 4;

/** Each direction's dx and dy. */
const DIRECTION_SIGNALS = memory.data<f32>([-1, -1, -1, 0, -1, 1, 0, -1, 0, 0, 0, 1, 1, -1, 1, 0, 1, 1]);
const ACTION_DIRECTIONS = memory.data<u8>([3, 5, 1, 7, 4, 3, 5, 1, 7]);

/** Directions are numbered in cell order. @inline */
export function directionOf(dx: i32, dy: i32): i32 {
  return (dx + 1) * 3 + dy + 1;
}

/** @inline */
export function xOf(direction: i32): i32 {
  return direction / 3 - 1;
}

/** @inline */
export function yOf(direction: i32): i32 {
  return (direction % 3) - 1;
}

/** The address of a direction's dx and dy, as float32. @inline */
export function signalsOf(direction: i32): usize {
  return DIRECTION_SIGNALS + usize(direction) * 8;
}

/** @inline */
export function directionOfAction(action: Action): i32 {
  return load<u8>(ACTION_DIRECTIONS + action);
}

/** A cell's four neighbours are numbered in cell order too: left, up, down, right. @inline */
export function directionOfNeighbour(neighbour: i32): i32 {
  return 2 * neighbour + 1;
}

/** @inline */
export function isMove(action: Action): bool {
  return action < Action.STAY;
}

/** @inline */
export function isOrient(action: Action): bool {
  return action > Action.STAY;
}
