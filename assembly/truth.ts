// The true state of a whole batch as arrays, for a critic that may know more than the spider.

import { Batch } from "./batch";
import { Values } from "./support/arrays";
import { xOf, yOf } from "./world/directions";
import { scoreOf } from "./world/goal";
import { isHarmless } from "./world/guards";
import { placeInPool } from "./world/reset";
import { Slot } from "./world/slot";

// The columns of each array.

export enum SpiderColumn {
  x,
  y,
  heading_dx,
  heading_dy,
  health,
  hunger,
  fatigue,
  sleep_debt,
  sheltered,
  night,
  time_of_day,
  ticks_left,
  meals,
  bites,
  score,
  food_distance,
  home_distance,
  entrance_x,
  entrance_y,
  map,
}

export enum FoodColumn {
  present,
  x,
  y,
}

export enum PredatorColumn {
  present,
  x,
  y,
  kind,
  mode,
  harmless,
}

/** Each slot has room for `foods` and `predators` of them. The rows of those that it lacks are zeros. */
export function writeTrueState(
  batch: Batch,
  count: i32,
  spiderRows: Values<f32>,
  foodRows: Values<f32>,
  foods: i32,
  predatorRows: Values<f32>,
  predators: i32,
): void {
  for (let index = 0; index < count; index++) {
    const slot = batch.slot(index);
    writeSpider(slot, spiderRows.from(index * (SpiderColumn.map + 1)));
    for (let n = 0; n < foods; n++) writeFood(slot, n, foodRows.from((index * foods + n) * (FoodColumn.y + 1)));
    for (let n = 0; n < predators; n++)
      writePredator(slot, n, predatorRows.from((index * predators + n) * (PredatorColumn.harmless + 1)));
  }
}

/** @inline */
function writeSpider(slot: Slot, row: Values<f32>): void {
  const world = slot.world;
  const cell = slot.cell;
  row.set(SpiderColumn.x, cell.x);
  row.set(SpiderColumn.y, cell.y);
  row.set(SpiderColumn.heading_dx, f32(xOf(slot.heading)));
  row.set(SpiderColumn.heading_dy, f32(yOf(slot.heading)));
  row.set(SpiderColumn.health, f32(slot.health));
  row.set(SpiderColumn.hunger, f32(slot.hunger));
  row.set(SpiderColumn.fatigue, f32(slot.fatigue));
  row.set(SpiderColumn.sleep_debt, f32(slot.sleepDebt));
  row.set(SpiderColumn.sheltered, f32(i32(cell.sheltered)));
  row.set(SpiderColumn.night, slot.night);
  row.set(SpiderColumn.time_of_day, f32(slot.clock) / f32(world.cycle));
  row.set(SpiderColumn.ticks_left, f32(world.max_ticks - slot.steps));
  row.set(SpiderColumn.meals, f32(slot.meals));
  row.set(SpiderColumn.bites, f32(slot.bites));
  row.set(SpiderColumn.score, f32(scoreOf(slot)));
  row.set(SpiderColumn.food_distance, f32(slot.foodDistance));
  row.set(SpiderColumn.home_distance, cell.homeDistance);
  row.set(SpiderColumn.entrance_x, cell.nearestEntrance.x);
  row.set(SpiderColumn.entrance_y, cell.nearestEntrance.y);
  row.set(SpiderColumn.map, world.poolSize > 0 ? f32(placeInPool(slot) % world.mapCount) : 0);
}

/** @inline */
function writeFood(slot: Slot, index: i32, row: Values<f32>): void {
  const present = index < slot.world.food_count;
  row.set(FoodColumn.present, f32(i32(present)));
  row.set(FoodColumn.x, present ? slot.food.get(index).x : 0);
  row.set(FoodColumn.y, present ? slot.food.get(index).y : 0);
}

/** @inline */
function writePredator(slot: Slot, index: i32, row: Values<f32>): void {
  const present = index < slot.world.predator_count;
  const predator = slot.predators.at(index);
  row.set(PredatorColumn.present, f32(i32(present)));
  row.set(PredatorColumn.x, present ? predator.cell.x : 0);
  row.set(PredatorColumn.y, present ? predator.cell.y : 0);
  row.set(PredatorColumn.kind, present ? predator.profile.kind : 0);
  row.set(PredatorColumn.mode, present ? predator.mode : 0);
  row.set(PredatorColumn.harmless, f32(i32(present && isHarmless(slot, slot.world, index))));
}
