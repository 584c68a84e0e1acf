// The cheapest way from every cell to the nearest of some sources. Walking and smell both go by it.

import { addressOf, Values } from "../support/arrays";
import { Action, xOf, yOf } from "./directions";
import { Cell } from "./grid";
import { scratchQueue, scratchQueued } from "./workspace";
import { World } from "./world";

export const UNREACHED: i32 = 0xffff;

/** A cost for each cell, in cell order. */
@unmanaged
export class Costs {
  @inline at(cell: Cell): i32 {
    return changetype<Values<u16>>(this).get(cell.index);
  }

  @inline set(cell: Cell, cost: i32): void {
    changetype<Values<u16>>(this).set(cell.index, u16(cost));
  }
}

/** @inline */
export function costsBytes(world: World): usize {
  return usize(2 * world.cellCount + 15) & ~15;
}

/** Air also crosses gaps. */
export enum Medium {
  ground,
  air,
}

/** @inline */
export function exitsOf(cell: Cell, medium: Medium): i32 {
  return select<i32>(cell.airExits, cell.spiderExits, medium == Medium.air);
}

/** @inline */
export function cellToward(world: World, cell: Cell, move: Action): Cell {
  return cell.shifted(world.shift(xOf(move), yOf(move)));
}

/** @inline */
export function stepCost(stepCosts: u32, move: Action): i32 {
  return (stepCosts >> (8 * move)) & 0xff;
}

export const EVEN_STEPS: u32 = 0x01010101;

// A cell is in the queue at most once, so 2¹⁶ places are enough for a ring.
let queueEnd: u16 = 0;
let waiting = 0;

/** Follow it with `addSource` for each source, and then `spread`. */
export function clearCosts(world: World, costs: Costs): void {
  const end = addressOf(costs) + costsBytes(world);
  for (let at = addressOf(costs); at < end; at += 16) v128.store(at, i16x8.splat(-1));
}

/** @inline */
export function addSource(costs: Costs, cell: Cell, cost: i32 = 0): void {
  costs.set(cell, cost);
  if (scratchQueued().get(cell.index)) return;
  scratchQueued().set(cell.index, true);
  scratchQueue().set(queueEnd++, cell);
  waiting++;
}

/** `stepCosts` has a byte for each move, away from a source. Cells that would cost `limit` or more stay unreached. */
export function spread(world: World, costs: Costs, medium: Medium, stepCosts: u32, limit: i32): void {
  const down = world.shift(0, 1);
  const right = world.shift(1, 0);
  while (waiting > 0) {
    const cell = scratchQueue().get(u16(queueEnd - u16(waiting--)));
    scratchQueued().set(cell.index, false);
    const exits = exitsOf(cell, medium);
    const cost = costs.at(cell);
    offer(costs, cell, exits, Action.MOVE_UP, -down, cost, stepCosts, limit);
    offer(costs, cell, exits, Action.MOVE_DOWN, down, cost, stepCosts, limit);
    offer(costs, cell, exits, Action.MOVE_LEFT, -right, cost, stepCosts, limit);
    offer(costs, cell, exits, Action.MOVE_RIGHT, right, cost, stepCosts, limit);
  }
}

/** @inline */
function offer(
  costs: Costs,
  cell: Cell,
  exits: i32,
  move: Action,
  shift: i32,
  cost: i32,
  steps: u32,
  limit: i32,
): void {
  const next = cell.shifted(select(shift, 0, (exits >> move) & 1));
  const total = cost + stepCost(steps, move);
  if (total < min(limit, costs.at(next))) addSource(costs, next, total);
}
