// The cheapest way from every cell to the nearest of some sources. Walking and smell both go by it.

import { addressOf, Values } from "../support/arrays";
import { Action } from "./directions";
import { Cell } from "./grid";
import { scratchQueue, scratchQueued } from "./workspace";
import { World } from "./world";

export const UNREACHED: i32 = 0xffff;

/** A cost for each cell, in cell order. */
@unmanaged
export class Costs {
  @inline get values(): Values<u16> {
    return changetype<Values<u16>>(this);
  }

  @inline at(cell: Cell): i32 {
    return this.values.get(cell.index);
  }
}

/** @inline */
export function costsBytes(world: World): usize {
  return usize(2 * world.cellCount + 15) & ~15;
}

/** Where its set of moves lies in a cell's byte of `world.exits`. Air also crosses gaps. */
export enum Medium {
  ground = 0,
  air = 4,
}

/** The index of the cell that a move leads to, which is the same cell if the way is barred. @inline */
export function indexAfter(world: World, index: i32, exits: i32, move: Action): i32 {
  const shift = (move < Action.MOVE_LEFT ? 1 : world.height) * (move & 1 ? 1 : -1);
  return index + (shift & -((exits >> move) & 1));
}

/** @inline */
export function stepCost(stepCosts: u32, move: Action): i32 {
  return (stepCosts >> (8 * move)) & 0xff;
}

export const EVEN_STEPS: u32 = 0x01010101;

let sources: u32 = 0;

/** Follow it with `addSource` for each source, and then `spread`. */
export function clearCosts(world: World, costs: Costs): void {
  const end = addressOf(costs) + costsBytes(world);
  for (let at = addressOf(costs); at < end; at += 16) v128.store(at, i16x8.splat(-1));
  sources = 0;
}

/** @inline */
export function addSource(costs: Costs, cell: Cell): void {
  sources = offer(costs, cell.index, 0, UNREACHED, sources);
}

/** `stepCosts` has a byte for each move, away from a source. Cells that would cost `limit` or more stay unreached. */
export function spread(world: World, costs: Costs, medium: Medium, stepCosts: u32, limit: i32): void {
  for (let next: u32 = 0, end = sources; next != end; next++) {
    const index: i32 = scratchQueue().get(u16(next));
    const exits = i32(world.exits.get(index)) >> medium;
    const cost: i32 = costs.values.get(index);
    scratchQueued().set(index, 0);
    end = offer(costs, indexAfter(world, index, exits, Action.MOVE_UP), cost + stepCost(stepCosts, 0), limit, end);
    end = offer(costs, indexAfter(world, index, exits, Action.MOVE_DOWN), cost + stepCost(stepCosts, 1), limit, end);
    end = offer(costs, indexAfter(world, index, exits, Action.MOVE_LEFT), cost + stepCost(stepCosts, 2), limit, end);
    end = offer(costs, indexAfter(world, index, exits, Action.MOVE_RIGHT), cost + stepCost(stepCosts, 3), limit, end);
  }
}

/**
 * Queues a cell if this is a cheaper way to it, without a branch, and gives the queue's end. The queue is a ring of 2¹⁶
 * places. That is enough, since a cell is in it at most once, and the cell being spread from is not.
 * @inline
 */
function offer(costs: Costs, index: i32, cost: i32, limit: i32, end: u32): u32 {
  const known: i32 = costs.values.get(index);
  const queued: i32 = scratchQueued().get(index);
  const isCheaper = i32(cost < known) & i32(cost < limit);
  costs.values.set(index, u16(select(cost, known, isCheaper)));
  scratchQueued().set(index, u8(queued | isCheaper));
  scratchQueue().set(u16(end), u16(index));
  return end + (isCheaper & ~queued);
}
