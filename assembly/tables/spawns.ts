// Where the spider, food and predators can start.

import { newValues, Values } from "../support/arrays";
import { BitSet, newBitSet, wordsFor } from "../support/bits";
import { Cell, CellList, newCellList, Spawn, Terrain } from "../world/grid";
import { World } from "../world/world";
import { FARTHEST } from "./derived";
import { isPredatorGround } from "./grid";

/** Beyond this many running sums (128 MB), a map does without them. */
const MOST_WEIGHT_SUMS: i64 = 1 << 24;

export function findStart(world: World): Cell {
  let index = 0;
  while (!(world.cellByIndex(index).spawn & Spawn.spider)) index++;
  return world.cellByIndex(index);
}

export function listFoodCells(world: World): CellList {
  const list = newCellList(world.cellCount);
  for (let index = 0; index < world.cellCount; index++) {
    if (world.cellByIndex(index).spawn & Spawn.food) list.push(world.cellByIndex(index));
  }
  return list;
}

/** By distance from an entrance, how likely food is to appear. */
export function buildFoodWeights(world: World): Values<f64> {
  const weights = newValues<f64>(FARTHEST + 1);
  const scale = max(2.5, f64(world.width) / 3);
  for (let distance = 0; distance <= FARTHEST; distance++) weights.set(distance, Math.exp(-f64(distance) / scale));
  return weights;
}

/** For each entrance, the running sum of the food cells' weights; address 0 if that is too large. */
export function buildFoodWeightSums(world: World): Values<f64> {
  const count = world.foodCells.count;
  let entrances = 0;
  for (let index = 0; index < world.cellCount; index++) {
    entrances += i32(world.cellByIndex(index).terrain == Terrain.entrance);
  }
  if (i64(entrances) * count > MOST_WEIGHT_SUMS) return changetype<Values<f64>>(0);
  const sums = newValues<f64>(entrances * count);
  for (let index = 0; index < world.cellCount; index++) {
    const entrance = world.cellByIndex(index);
    if (entrance.terrain != Terrain.entrance) continue;
    let sum = 0.0;
    for (let food = 0; food < count; food++) {
      sum += world.foodWeights.get(world.distance(entrance, world.foodCells.cells.get(food)));
      sums.set(i32(entrance.entranceIndex) * count + food, sum);
    }
  }
  return sums;
}

/** How far a predator starts from the spider and, where there is room, from other predators. @inline */
export function startingGap(world: World): i32 {
  return max(3, min(world.width, world.height) / 3);
}

/** The cells far enough from the spider's start: predator cells only, or any that a predator can walk on. */
export function buildPredatorStarts(world: World, predatorCellsOnly: bool): BitSet {
  const starts = newBitSet(world.cellCount);
  for (let index = 0; index < world.cellCount; index++) {
    const cell = world.cellByIndex(index);
    const suits = predatorCellsOnly ? (cell.spawn & Spawn.predator) != 0 : isPredatorGround(cell);
    if (suits && world.distance(world.start, cell) >= startingGap(world)) starts.add(index);
  }
  return starts;
}

/** The most predators that can start on this map: one to each cell that is far enough from the spider. */
export function countPredatorStarts(world: World): i32 {
  return world.predatorGround.count(wordsFor(world.cellCount));
}
