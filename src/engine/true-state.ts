// The true state of every slot at once.

import { keysOf } from "../config/parsing.js";
import type { Arena } from "./arena.js";
import { FoodColumn, PredatorColumn, SpiderColumn } from "./generated/layout.js";

export const TRUE_STATE_COLUMNS = {
  spider: keysOf(SpiderColumn),
  food: keysOf(FoodColumn),
  predators: keysOf(PredatorColumn),
};

type Part = keyof typeof TRUE_STATE_COLUMNS;

/** `spider` has a row for each slot. The others have as many for each slot as any of the batch's worlds has needed. */
export type TrueState = Record<Part, { columns: readonly string[]; shape: number[]; values: Float32Array }>;

const latest = new WeakMap<Arena, { worlds: unknown; state: TrueState }>();

function layOut(arena: Arena, earlier?: TrueState): TrueState {
  const { heap, options } = arena;
  const worlds = arena.prepare(arena.worldsInPlay).flatMap((world) => world.pool ?? world);
  const part = (name: Part, counts?: number[]) => {
    const [columns, old] = [TRUE_STATE_COLUMNS[name], earlier?.[name]];
    const rows = counts ? [counts.reduce((most, count) => Math.max(most, count), old?.shape[1] ?? 0)] : [];
    const shape = [options.envs, ...rows, columns.length];
    const length = shape.reduce((product, side) => product * side);
    return { columns, shape, values: old?.values.length === length ? old.values : heap.array(Float32Array, length) };
  };
  return {
    spider: part("spider"),
    food: part(
      "food",
      worlds.map(({ config }) => config.start?.food?.length ?? config.food_count),
    ),
    predators: part(
      "predators",
      worlds.map(({ config }) => config.predators.length),
    ),
  };
}

export function readTrueState(arena: Arena): TrueState {
  const known = latest.get(arena);
  const state = known?.worlds === arena.worlds ? known.state : layOut(arena, known?.state);
  latest.set(arena, { worlds: arena.worlds, state });
  const [spider, food, predators] = [state.spider, state.food, state.predators].map(
    ({ values }) => values.byteOffset,
  ) as [number, number, number];
  const [foods = 0, predatorCount = 0] = [state.food.shape[1], state.predators.shape[1]];
  arena.kernel.writeTrueState(arena.batch, arena.options.envs, spider, food, foods, predators, predatorCount);
  return state;
}
