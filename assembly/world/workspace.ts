// Scratch memory for one thread. Globals belong to an instance, and each thread has its own.

import { Records, strideOf } from "../support/arrays";
import { BitSet } from "../support/bits";
import { View } from "../tables/views";
import { TAKEN_BYTES, TakenCells } from "./taken";

const MOST_PREDATORS: usize = 16;
const MOST_CELLS = 256 * 256;

const TAKEN_AT: usize = MOST_CELLS / 8;
const GLANCES_AT: usize = TAKEN_AT + TAKEN_BYTES;

let workspace: usize = 0;

export function workspaceBytes(): usize {
  return GLANCES_AT + MOST_PREDATORS * strideOf<View>();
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
