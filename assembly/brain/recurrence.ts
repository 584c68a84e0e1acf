// What a brain's networks hand from one step to the next, and the gradient's way back along it.

import { addressOf } from "../support/arrays";
import { flushed } from "../support/vectors";
import { Activations, ROW_BYTES, Row } from "./activations";
import { Brain } from "./brain";

/** At an episode's start. */
export function forget(brain: Brain, activations: Activations, lane: i32): void {
  for (let index = 0; index < brain.recurrenceCount; index++) {
    const recurrence = brain.recurrences.at(index);
    for (let unit = 0; unit < recurrence.rows; unit++)
      activations.set(recurrence.state + usize(unit) * ROW_BYTES, lane, 0);
  }
}

export function carryOver(brain: Brain, activations: Activations): void {
  const base = addressOf(activations);
  for (let index = 0; index < brain.recurrenceCount; index++) {
    const recurrence = brain.recurrences.at(index);
    memory.copy(base + recurrence.state, base + recurrence.next, usize(recurrence.rows) * ROW_BYTES);
  }
}

/** Gives a step its cells' states as today's weights left them. The row `continues` is 0 where an episode ended. */
export function carryForward(brain: Brain, before: Activations, after: Activations, continues: Row): void {
  for (let index = 0; index < brain.recurrenceCount; index++) {
    const recurrence = brain.recurrences.at(index);
    if (!recurrence.passesGradient) continue;
    const from = addressOf(before) + recurrence.next;
    copyScaled(addressOf(after) + recurrence.state, from, recurrence.rows, addressOf(before) + continues);
  }
}

/** Turns the gradient at a later step's states into that at the outputs of `step`, which came just before. */
export function carryBack(brain: Brain, step: Activations, gradients: Activations, continues: Row, isLast: bool): void {
  for (let index = 0; index < brain.recurrenceCount; index++) {
    const recurrence = brain.recurrences.at(index);
    if (!recurrence.passesGradient) continue;
    const later = addressOf(gradients) + recurrence.state;
    if (!isLast)
      copyScaled(addressOf(gradients) + recurrence.next, later, recurrence.rows, addressOf(step) + continues);
    memory.fill(later, 0, usize(recurrence.rows) * ROW_BYTES);
  }
}

function copyScaled(to: usize, from: usize, rows: i32, scales: usize): void {
  for (let row: usize = 0; row < usize(rows) * ROW_BYTES; row += ROW_BYTES)
    for (let at: usize = 0; at < ROW_BYTES; at += 16)
      v128.store(to + row + at, flushed(f32x4.mul(v128.load(from + row + at), v128.load(scales + at))));
}
