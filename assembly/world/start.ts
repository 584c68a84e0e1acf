// Start states, for scenarios: named fields laid over an ordinary reset.

import { addressOf } from "../support/arrays";
import { Cell } from "./grid";
import { Slot, Target } from "./slot";
import { scratchCells } from "./workspace";
import { World } from "./world";

@unmanaged
export class Start {
  /** The world of the ordinary reset. It differs from the episode's own in its predators and its count of food. */
  prelude: World;
  /** A slot with the fields that were given, and one whose bytes are all ones just there. */
  given: Slot;
  mask: Slot;
  bytes: usize;
}

/** Sets the tick. Whatever the slot remembers keeps its age. */
export function moveClock(slot: Slot, tick: i32): void {
  const elapsed = tick - slot.tick;
  slot.tick = tick;
  slot.scannedAt += elapsed;
  for (let target = Target.food; target <= Target.escape; target++) {
    slot.memory(target).writtenAt += elapsed;
    slot.trace(target).writtenAt += elapsed;
  }
}

/** Turns a slot that was reset in the prelude into one of `world`, in its start state. */
export function layStart(slot: Slot, world: World): void {
  const start = world.startState;
  const foodBytes = usize(min(world.food_count, start.prelude.food_count)) * sizeof<Cell>();
  const food = addressOf(scratchCells());
  memory.copy(food, addressOf(slot.food), foodBytes);
  slot.world = world;
  memory.copy(addressOf(slot.food), food, foodBytes);

  moveClock(slot, start.given.tick);
  for (let at: usize = 0; at < start.bytes; at += 8) {
    const mask = load<u64>(addressOf(start.mask) + at);
    store<u64>(
      addressOf(slot) + at,
      (load<u64>(addressOf(start.given) + at) & mask) | (load<u64>(addressOf(slot) + at) & ~mask),
    );
  }
  for (let index = 0; index < world.predator_count; index++)
    slot.predators.at(index).profile = world.profiles.at(index);
}
