// The signals of memories and traces. A vector has a lane for each target: food, shelter, predator and escape.

import { addressOf } from "../support/arrays";
import { NO_DIRECTION, signalsOf } from "./directions";
import { Cell } from "./grid";
import { Percept, Signal } from "./percept";
import { Slot, Target } from "./slot";
import { Surroundings, World } from "./world";

/** A forgotten memory points at the spider's own cell. @inline */
export function senseMemories(slot: Slot, world: World, percept: Percept): void {
  const firstTwo = twoMemories(slot, Target.food);
  const lastTwo = twoMemories(slot, Target.predator);
  const ttls = v128.load(addressOf(world), offsetof<World>("food_ttl"));
  const ages = agesOf(slot, firstTwo, lastTwo);
  const countedAges = i32x4.min_u(ages, ttls);
  const cells = cellsOf(slot, firstTwo, lastTwo, i32x4.eq(ages, countedAges));
  const shares = f32x4.div(f32x4.convert_i32x4_s(countedAges), f32x4.convert_i32x4_s(ttls));

  const around = world.around(slot.cell);
  point(percept, Signal.food_memory_dx, around, i32x4.extract_lane(cells, 0));
  point(percept, Signal.shelter_memory_dx, around, i32x4.extract_lane(cells, 1));
  point(percept, Signal.predator_memory_dx, around, i32x4.extract_lane(cells, 2));
  point(percept, Signal.escape_memory_dx, around, i32x4.extract_lane(cells, 3));
  percept.set(Signal.food_memory_age, f32x4.extract_lane(shares, 0));
  percept.set(Signal.shelter_memory_age, f32x4.extract_lane(shares, 1));
  percept.set(Signal.predator_memory_age, f32x4.extract_lane(shares, 2));
  percept.set(Signal.escape_memory_age, f32x4.extract_lane(shares, 3));
}

/** A faded trace points at the spider's own cell, and has no heading. An escape leaves no trace. @inline */
export function senseTraces(slot: Slot, world: World, percept: Percept): void {
  const food = v128.load(addressOf(slot.trace(Target.food)));
  const shelter = v128.load(addressOf(slot.trace(Target.shelter)));
  const predator = v128.load(addressOf(slot.trace(Target.predator)));
  const firstTwo = i64x2.shuffle(food, shelter, 0, 2);
  const firstTwoViews = i64x2.shuffle(food, shelter, 1, 3);
  const ages = i32x4.min_u(agesOf(slot, firstTwo, predator), i32x4.splat(world.traceLife));
  const fading = world.traceFading;
  const strengths = f32x4.mul(
    f32x4.shuffle(firstTwoViews, predator, 0, 2, 6, 6),
    f32x4.replace_lane(
      f32x4.replace_lane(
        f32x4.splat(fading.get(i32x4.extract_lane(ages, 0))),
        1,
        fading.get(i32x4.extract_lane(ages, 1)),
      ),
      2,
      fading.get(i32x4.extract_lane(ages, 2)),
    ),
  );
  const alive = i32x4.ne(strengths, i32x4.splat(0));
  const cells = cellsOf(slot, firstTwo, predator, alive);
  const headings = v128.bitselect(i32x4.shuffle(firstTwoViews, predator, 1, 3, 7, 7), i32x4.splat(NO_DIRECTION), alive);

  const around = world.around(slot.cell);
  point(percept, Signal.food_trace_dx, around, i32x4.extract_lane(cells, 0));
  point(percept, Signal.shelter_trace_dx, around, i32x4.extract_lane(cells, 1));
  point(percept, Signal.predator_trace_dx, around, i32x4.extract_lane(cells, 2));
  percept.set(Signal.food_trace_strength, f32x4.extract_lane(strengths, 0));
  percept.set(Signal.shelter_trace_strength, f32x4.extract_lane(strengths, 1));
  percept.set(Signal.predator_trace_strength, f32x4.extract_lane(strengths, 2));
  percept.setTwo(Signal.food_trace_heading_dx, signalsOf(i32x4.extract_lane(headings, 0)));
  percept.setTwo(Signal.shelter_trace_heading_dx, signalsOf(i32x4.extract_lane(headings, 1)));
  percept.setTwo(Signal.predator_trace_heading_dx, signalsOf(i32x4.extract_lane(headings, 2)));
}

/** The cell and the tick of one target's memory, and then of the next one's. @inline */
function twoMemories(slot: Slot, first: Target): v128 {
  return i64x2(load<i64>(addressOf(slot.memory(first))), load<i64>(addressOf(slot.memory(first + 1))));
}

/** In ticks. @inline */
function agesOf(slot: Slot, firstTwo: v128, lastTwo: v128): v128 {
  return i32x4.sub(i32x4.splat(slot.tick), i32x4.shuffle(firstTwo, lastTwo, 1, 3, 5, 7));
}

/** @inline */
function cellsOf(slot: Slot, firstTwo: v128, lastTwo: v128, alive: v128): v128 {
  return v128.bitselect(i32x4.shuffle(firstTwo, lastTwo, 0, 2, 4, 6), i32x4.splat(i32(addressOf(slot.cell))), alive);
}

/** Writes dx and dy. @inline */
function point(percept: Percept, dx: Signal, around: Surroundings, cell: i32): void {
  percept.setTwo(dx, around.to(changetype<Cell>(cell)).signals);
}
