// A goal: what an episode scores, when that ends it, and the reward that adds up to the score.

import { Cell, Terrain } from "./grid";
import { addSource, Costs, clearCosts, EVEN_STEPS, Medium, spread, UNREACHED } from "./paths";
import { Component, earn, scaleLedger } from "./reward";
import { Outcome, Slot } from "./slot";
import { World } from "./world";

/** @inline */
function hasEatenEnough(slot: Slot, world: World): bool {
  return slot.meals >= world.goal_meals;
}

/** Whether all that is left is to get home. @inline */
export function isHomebound(slot: Slot, world: World): bool {
  return world.goal_home > 0 && hasEatenEnough(slot, world);
}

/** A goal that scores time is never met early. @inline */
export function hasMetGoal(slot: Slot, world: World): bool {
  if (!world.hasGoal || world.goal_time > 0 || i32(slot.outcome) > Outcome.survived) return false;
  return hasEatenEnough(slot, world) && (world.goal_home == 0 || slot.cell.sheltered);
}

/** From 0 to 1. Without a goal, it is the share of `max_ticks` lived. */
export function scoreOf(slot: Slot): f64 {
  const world = slot.world;
  const lived = f64(slot.steps) / world.max_ticks;
  if (!world.hasGoal) return lived;
  if (hasMetGoal(slot, world)) return 1;
  const eaten = hasEatenEnough(slot, world) ? 1 : f64(slot.meals) / world.goal_meals;
  const earned = (1 - world.goal_home - world.goal_time) * eaten + world.goal_time * lived;
  return i32(slot.outcome) > Outcome.survived ? earned * (1 - world.goal_death) : earned;
}

export function routeToFood(slot: Slot, world: World, steps: Costs): void {
  clearCosts(world, steps);
  for (let index = 0; index < world.food_count; index++) addSource(steps, slot.food.get(index));
  spread(world, steps, Medium.ground, EVEN_STEPS, UNREACHED);
}

/** To the nearest shelter cell that is at least that deep. */
export function routeHome(world: World, steps: Costs, depth: Terrain): void {
  clearCosts(world, steps);
  for (let x = 0; x < world.width; x++) {
    for (let y = 0; y < world.height; y++) {
      const cell = world.cellAt(x, y);
      if (cell.sheltered && i32(cell.terrain) >= depth) addSource(steps, cell);
    }
  }
  spread(world, steps, Medium.ground, EVEN_STEPS, UNREACHED);
}

/** Whenever the food has changed. */
export function routeToGoal(slot: Slot, world: World): void {
  if (isHomebound(slot, world)) routeHome(world, slot.route, Terrain.entrance);
  else routeToFood(slot, world, slot.route);
}

/** By how many steps a move shortened the walk to what the goal asks for next. @inline */
export function stepsGained(slot: Slot, world: World, origin: Cell): i32 {
  return world.goal_shaping > 0 ? slot.route.at(origin) - slot.route.at(slot.cell) : 0;
}

/** Ends the episode if the goal is met, and gives the tick's reward in place of the world's own. */
export function pursueGoal(slot: Slot, world: World, scoreBefore: f64, gained: i32, ownReward: f64): f64 {
  if (hasMetGoal(slot, world)) slot.outcome = u8(Outcome.survived);
  const change = scoreOf(slot) - scoreBefore;
  scaleLedger(world.goal_world_reward);
  return (
    earn(change < 0 ? Component.death_penalty : Component.feeding, change) +
    earn(Component.food_progress, world.goal_shaping * gained) +
    world.goal_world_reward * ownReward
  );
}
