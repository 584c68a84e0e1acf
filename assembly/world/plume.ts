// The smell of food as a plume: it follows open paths, carries further downwind, and comes in drifting patches.

import { addressOf } from "../support/arrays";
import { most, rounded, when } from "../support/numbers";
import { Chance, chanceOf } from "../support/random";
import { Action, NO_DIRECTION, signalsOf, xOf, yOf } from "./directions";
import { Cell } from "./grid";
import { addSource, clearCosts, indexAfter, Medium, spread, stepCost } from "./paths";
import { FOOD_SMELL, Plume, Slot, Smell } from "./slot";
import { World } from "./world";

/** What a step costs in still air. */
const STILL_STEP = 16;
/** In a full wind, a step costs this much more than in still air. */
const DOWNWIND = -0.5;
const ACROSS = 1.0;
const UPWIND = 3.0;
/** Patches are 2×2 cells, and are drawn anew every 4 ticks. */
const PATCH_BITS = 1;
const PATCH_TICK_BITS = 2;

/** The moves' numbers are the first four. */
export enum Wind {
  up,
  down,
  left,
  right,
  any,
}

/** The way that this episode's wind blows. */
export function windOf(slot: Slot): Action {
  const given = slot.world.plume_wind_to;
  return given != Wind.any ? given : i32(4 * chanceOf(slot.seed, slot.episode, Chance.wind, 0));
}

function stepCostsIn(world: World, wind: Action): u32 {
  let costs: u32 = 0;
  for (let move = Action.MOVE_UP; move <= Action.MOVE_RIGHT; move++) {
    const extra = move == wind ? DOWNWIND : move == (wind ^ 1) ? UPWIND : ACROSS;
    costs |= rounded(STILL_STEP * (1 + extra * world.plume_wind)) << (8 * move);
  }
  return costs;
}

/** @inline */
function rangeOf(world: World): i32 {
  return STILL_STEP * max(1, world.food_smell_range);
}

/** Whenever the food has changed. */
export function spreadPlume(slot: Slot, world: World): void {
  const plume = slot.plume;
  plume.wind = windOf(slot);
  plume.stepCosts = stepCostsIn(world, plume.wind);
  clearCosts(world, plume.costs);
  for (let index = 0; index < world.food_count; index++) addSource(plume.costs, slot.food.get(index));
  spread(world, plume.costs, Medium.air, plume.stepCosts, rangeOf(world));
}

/** Of the strongest plume that reaches a cell, at this tick. @inline */
export function plumeStrength(slot: Slot, world: World, cell: Cell): f64 {
  const cost = slot.plume.costs.at(cell);
  return when(!isInLull(slot, world, cell), most(0, 1 - f64(cost) / rangeOf(world)));
}

/** @inline */
function isInLull(slot: Slot, world: World, cell: Cell): bool {
  const drift = world.plume_wind > 0 ? slot.tick : 0;
  const x = u16((i32(cell.x) - drift * xOf(slot.plume.wind)) >> PATCH_BITS);
  const y = u16((i32(cell.y) - drift * yOf(slot.plume.wind)) >> PATCH_BITS);
  const patch = (u64(slot.tick >> PATCH_TICK_BITS) << 32) | (u64(y) << 16) | u64(x);
  return chanceOf(slot.seed, slot.episode, Chance.patch, patch) < world.plume_patchiness;
}

/** The smell points to the neighbour that it came from. Of several, that is the first in the order of the moves. */
export function smellPlume(slot: Slot, world: World): void {
  const strength = plumeStrength(slot, world, slot.cell);
  const index: i32 = slot.cell.index;
  const exits = i32(world.exits.get(index)) >> Medium.air;
  const ways =
    cameFrom(slot.plume, world, index, exits, Action.MOVE_UP) |
    cameFrom(slot.plume, world, index, exits, Action.MOVE_DOWN) |
    cameFrom(slot.plume, world, index, exits, Action.MOVE_LEFT) |
    cameFrom(slot.plume, world, index, exits, Action.MOVE_RIGHT);
  const smell = slot.smells.at(FOOD_SMELL);
  smell.strength = f32(strength);
  smell.exactStrength = strength;
  const direction = ctz(select(ways, 0, strength > 0) | (1 << NO_DIRECTION));
  store<u64>(addressOf(smell), load<u64>(signalsOf(direction)), offsetof<Smell>("dx"));
}

/** The move as a set, if a cheapest way comes in from there. @inline */
function cameFrom(plume: Plume, world: World, index: i32, exits: i32, move: Action): i32 {
  const costs = plume.costs.values;
  const through = i32(costs.get(indexAfter(world, index, exits, move))) + stepCost(plume.stepCosts, move ^ 1);
  return i32(through == costs.get(index)) << move;
}
