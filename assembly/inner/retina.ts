// The retina: which cells around the spider it sees, and what is on them. Readers turn its bits into signals.

import { addressOf, Records, Values } from "../support/arrays";
import { NOISE } from "../support/features";
import { clamp } from "../support/numbers";
import { Chance, chanceOf } from "../support/random";
import { bitOf, RetinaShape, retinaConeIndex, viewOfBit } from "../tables/retina";
import { Cell, GROUND_KINDS, Terrain } from "../world/grid";
import { Slot } from "../world/slot";
import { World } from "../world/world";

export enum RetinaChannel {
  seen,
  blocked,
  food,
  shelter,
  predator,
}

@unmanaged
export class Retina {
  seen: v128;
  blocked: v128;
  food: v128;
  shelter: v128;
  predator: v128;

  @inline get channels(): Values<v128> {
    return changetype<Values<v128>>(this);
  }
}

/** The one that was last returned comes first, and then the ring of those waiting out the delay. @inline */
export function keptRetina(slot: Slot, world: World, step: i32): Retina {
  return changetype<Records<Retina>>(slot.retina).at(1 + (world.delay > 1 ? step % world.delay : 0));
}

export function beginRetina(slot: Slot, world: World): void {
  senseRetina(slot, world, slot.retina, 0);
  for (let step = 0; step < world.delay; step++) senseRetina(slot, world, keptRetina(slot, world, step), world.delay);
}

/** It waits out the delay with its percept, so it is sensed when that is; see world/delay.ts. */
export function passOnRetina(slot: Slot, world: World): void {
  if (world.delay > 0 && !slot.perceptKept) senseRetina(slot, world, keptRetina(slot, world, slot.steps), world.delay);
}

/** At the end of a tick. */
export function returnRetina(slot: Slot, world: World): void {
  if (world.delay == 0) {
    senseRetina(slot, world, slot.retina, 0);
    return;
  }
  const due = keptRetina(slot, world, max(0, slot.steps - world.delay));
  for (let channel = 0; channel <= RetinaChannel.predator; channel++)
    slot.retina.channels.set(channel, due.channels.get(channel));
}

/** A cell is seen just if food on it would be visible. */
function senseRetina(slot: Slot, world: World, into: Retina, staleness: i32): void {
  const from = slot.cell;
  const surround = world.surrounds.at(from.index);
  const cones = world.retinaCones.from(retinaConeIndex(slot.night, from.ground == Terrain.narrow, slot.heading));
  let seen = i32x4.splat(0);
  for (let ground = 0; ground < GROUND_KINDS; ground++) {
    let visible = v128.and(surround.clear.get(ground), cones.get(ground));
    if (NOISE && (world.visualNoise || world.delayNoise)) visible = withNoise(slot, world, visible, ground, staleness);
    seen = v128.or(seen, visible);
  }
  let food = i32x4.splat(0);
  let predators = food;
  for (let index = 0; index < world.food_count; index++) food = v128.or(food, mark(world, from, slot.food.get(index)));
  for (let index = 0; index < world.predator_count; index++)
    predators = v128.or(predators, mark(world, from, slot.predators.at(index).cell));
  into.seen = seen;
  into.blocked = v128.and(seen, surround.blocked);
  into.food = v128.and(seen, food);
  into.shelter = v128.and(seen, surround.shelter);
  into.predator = v128.and(seen, predators);
}

/** The window with only that cell in it, if it is near enough. @inline */
function mark(world: World, from: Cell, cell: Cell): v128 {
  const dx = i32(cell.x) - from.x;
  const dy = i32(cell.y) - from.y;
  return world.retinaBits.get(
    select<i32>(bitOf(dx, dy), RetinaShape.cells, max(abs(dx), abs(dy)) <= RetinaShape.reach),
  );
}

/** Each cell's certainty is jittered, dropped and faded as a view's is, and those that fall short go unseen. */
function withNoise(slot: Slot, world: World, visible: v128, ground: Terrain, staleness: i32): v128 {
  const kept = clamp(1 - world.delay_certainty_decay_per_tick * world.perceptual_delay_noise * staleness);
  for (let half = 0; half < 2; half++) {
    let bits = half == 0 ? i64x2.extract_lane(visible, 0) : i64x2.extract_lane(visible, 1);
    for (; bits != 0; bits &= bits - 1) {
      const bit = 64 * half + i32(ctz(bits));
      const draws = (u64(slot.steps) << 8) | (bit << 1);
      const jitter = (2 * chanceOf(slot.seed, slot.episode, Chance.retina, draws) - 1) * world.visual_certainty_jitter;
      let certainty = clamp(viewOfBit(world, slot.vantage, slot.heading, bit, ground).certainty + jitter);
      if (chanceOf(slot.seed, slot.episode, Chance.retina, draws + 1) < world.visual_dropout_prob) certainty *= 0.5;
      if (certainty * kept < world.visibility_binary_threshold)
        visible = v128.andnot(visible, world.retinaBits.get(bit));
    }
  }
  return visible;
}

/** For each four bits, their four floats. */
const NIBBLES = memory.data<f32>([
  0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1, 0, 1, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0,
  1, 0, 1, 0, 1, 1, 1, 0, 1, 0, 0, 1, 1, 1, 0, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1,
]);

/** The address of the signals of four cells, from `bit` on. Each channel has 128 bits. @inline */
export function signalsFrom(retina: Retina, bit: u32): usize {
  return NIBBLES + ((u32(load<u16>(addressOf(retina) + (bit >> 3))) >> (bit & 7)) & 15) * 16;
}
