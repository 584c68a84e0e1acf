// Scratch memory for one thread. Globals belong to an instance, and each thread has its own.

import { Records, strideOf, Values } from "../support/arrays";
import { BitSet } from "../support/bits";
import { View } from "../tables/views";
import { Costs } from "./paths";
import { TAKEN_BYTES, TakenCells } from "./taken";

const MOST_PREDATORS: usize = 16;
const MOST_CELLS = 256 * 256;

const TAKEN_AT: usize = MOST_CELLS / 8;
const GLANCES_AT: usize = TAKEN_AT + TAKEN_BYTES;
const QUEUE_AT: usize = GLANCES_AT + MOST_PREDATORS * strideOf<View>();
const QUEUED_AT: usize = QUEUE_AT + 2 * MOST_CELLS;
const COSTS_AT: usize = QUEUED_AT + MOST_CELLS;
const VISITS_AT: usize = COSTS_AT + 2 * MOST_CELLS;
const SLOTS_AT: usize = VISITS_AT + 8 * MOST_CELLS;
/** Room for 64 of the largest. */
const SLOTS_BYTES: usize = 1 << 18;

let workspace: usize = 0;

export function workspaceBytes(): usize {
  return SLOTS_AT + SLOTS_BYTES;
}

export function useWorkspace(address: usize): void {
  workspace = address;
}

/** @inline */
export function scratchCells(): BitSet {
  return changetype<BitSet>(workspace);
}

/** @inline */
export function scratchTaken(): TakenCells {
  return changetype<TakenCells>(workspace + TAKEN_AT);
}

/** Room for a noisy view of each predator. @inline */
export function scratchViews(): Records<View> {
  return changetype<Records<View>>(workspace + GLANCES_AT);
}

/** @inline */
export function scratchQueue(): Values<u16> {
  return changetype<Values<u16>>(workspace + QUEUE_AT);
}

/** Whether each cell is in that queue. Whoever sets one clears it again. @inline */
export function scratchQueued(): Values<u8> {
  return changetype<Values<u8>>(workspace + QUEUED_AT);
}

/** @inline */
export function scratchCosts(): Costs {
  return changetype<Costs>(workspace + COSTS_AT);
}

/** @inline */
export function scratchSlots(): usize {
  return workspace + SLOTS_AT;
}

/** @inline */
export function scratchVisits(): Values<u64> {
  return changetype<Values<u64>>(workspace + VISITS_AT);
}
