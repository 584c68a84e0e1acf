// Slots stepped in lockstep for an outside policy.

import { FeelingStage, feelStage } from "./inner/feeling";
import { withhold } from "./policy/lesion";
import { Outlet, Selection } from "./selection";
import { addressOf, Records, Values } from "./support/arrays";
import { EXTENSIONS } from "./support/features";
import { hasMetGoal, scoreOf } from "./world/goal";
import { PERCEPT_BYTES, Percept } from "./world/percept";
import { reset } from "./world/reset";
import { COMPONENT_COUNT, openLedger } from "./world/reward";
import { Outcome, Slot } from "./world/slot";
import { tick } from "./world/tick";
import { World } from "./world/world";

export enum Autoreset {
  next_step,
  same_step,
  disabled,
}

/** The host lays out every array. An address of 0 means that one is not wanted. */
@unmanaged
export class Batch {
  slots: usize;
  slotBytes: usize;
  autoreset: i32;
  /** Every signal of each slot's last observation. */
  percepts: usize;
  /** The signals chosen for `observations`; without them, that is `percepts` itself. */
  selection: Selection;
  outlets: Records<Outlet>;
  outletCount: i32;
  /** Whether any world has an extension. One that is observed may have no outlet. */
  hasExtensions: bool;
  /** Before `resetSlots`, these say instead which slots to reset. */
  actions: Values<u8>;
  observations: Values<f32>;
  finalObservations: Values<f32>;
  rewards: Values<f32>;
  rewardComponents: Values<f32>;
  terminated: Values<bool>;
  truncated: Values<bool>;
  episodeReturns: Values<f64>;
  episodeLengths: Values<i32>;
  episodeScores: Values<f64>;
  episodeMeals: Values<i32>;
  episodeBites: Values<i32>;
  episodeOutcomes: Values<u8>;
  /** If there are any, slot i plays its later episodes in world i modulo their number. */
  nextWorlds: Values<World>;
  nextWorldCount: i32;

  @inline slot(index: i32): Slot {
    return changetype<Slot>(this.slots + usize(index) * this.slotBytes);
  }

  @inline percept(index: i32): Percept {
    return changetype<Percept>(this.percepts + usize(index) * PERCEPT_BYTES);
  }

  @inline publish(index: i32): void {
    if (addressOf(this.selection) != 0) this.copyRow(index, this.observations);
    for (let at = 0; EXTENSIONS && at < this.outletCount; at++) {
      const outlet = this.outlets.at(at);
      const slot = this.slot(index);
      if (slot.world.has(outlet.extension)) outlet.selection.copy(this.percept(index), slot, outlet.rows, index);
    }
  }

  copyRow(index: i32, rows: Values<f32>): void {
    const percept = this.percept(index);
    if (addressOf(this.selection) != 0) this.selection.copy(percept, this.slot(index), rows, index);
    else changetype<Percept>(addressOf(rows) + usize(index) * PERCEPT_BYTES).copyFrom(percept);
  }

  /** Starts the slot's reward components from zero. */
  @inline itemise(index: i32): void {
    const wanted = addressOf(this.rewardComponents) != 0;
    openLedger(wanted ? this.rewardComponents.from(index * COMPONENT_COUNT) : this.rewardComponents);
  }
}

/** Few enough to stay in the cache from one pass to the next. */
const SLOTS_PER_PASS: i32 = EXTENSIONS ? 16 : 1;

/**
 * Steps the slots from `first` up to, but not including, `end`. What follows a tick is a long chain
 * with few branches, so each link gets a pass of its own, in which the processor overlaps several slots'.
 */
export function stepSlots(batch: Batch, first: i32, end: i32): void {
  for (; first < end; first += SLOTS_PER_PASS) {
    const last = min(end, first + SLOTS_PER_PASS);
    for (let index = first; index < last; index++) stepSlot(batch, index);
    if (EXTENSIONS && batch.hasExtensions) {
      feelAll(batch, FeelingStage.salience, first, last);
      feelAll(batch, FeelingStage.pressures, first, last);
      feelAll(batch, FeelingStage.levels, first, last);
      feelAll(batch, FeelingStage.drives, first, last);
      feelAll(batch, FeelingStage.candidates, first, last);
    }
    for (let index = first; index < last; index++) {
      withhold(batch.slot(index), batch.percept(index));
      if (batch.slot(index).outcome != Outcome.running) endEpisode(batch, index, batch.slot(index));
      batch.publish(index);
    }
  }
}

/** A slot that was just reset has done this already. @inline */
function feelAll(batch: Batch, stage: FeelingStage, first: i32, end: i32): void {
  for (let index = first; index < end; index++)
    if (batch.slot(index).steps > 0) feelStage(stage, batch.slot(index), batch.percept(index));
}

/** @inline */
function stepSlot(batch: Batch, index: i32): void {
  const slot = batch.slot(index);
  if (slot.outcome != Outcome.running) {
    slot.episode += slot.episodeStride;
    resetSlot(batch, index);
    return;
  }
  batch.itemise(index);
  batch.rewards.set(index, f32(tick(slot, batch.actions.get(index), batch.percept(index))));
  const hasWon = hasMetGoal(slot, slot.world);
  batch.terminated.set(index, hasWon || i32(slot.outcome) > Outcome.survived);
  batch.truncated.set(index, !hasWon && slot.outcome == Outcome.survived);
}

function endEpisode(batch: Batch, index: i32, slot: Slot): void {
  batch.episodeReturns.set(index, slot.episodeReturn);
  batch.episodeLengths.set(index, slot.steps);
  batch.episodeScores.set(index, scoreOf(slot));
  batch.episodeMeals.set(index, slot.meals);
  batch.episodeBites.set(index, slot.bites);
  batch.episodeOutcomes.set(index, slot.outcome);
  if (batch.autoreset != Autoreset.same_step) return;
  batch.copyRow(index, batch.finalObservations);
  slot.episode += slot.episodeStride;
  beginEpisode(batch, index, slot);
}

/** A change of world starts a new life. @inline */
function beginEpisode(batch: Batch, index: i32, slot: Slot): void {
  const next = batch.nextWorldCount > 0 ? batch.nextWorlds.get(index % batch.nextWorldCount) : slot.world;
  if (next != slot.world && next != slot.world.original) {
    slot.world = next;
    slot.episodesLived = 0;
    memory.fill(slot.reserve, 0, next.reserveBytes);
  }
  reset(slot, batch.percept(index));
}

/** Resets the slots whose entry in `actions` is not zero, to the episodes they already name. */
export function resetSlots(batch: Batch, first: i32, end: i32): void {
  for (let index = first; index < end; index++) if (batch.actions.get(index) != 0) resetSlot(batch, index);
}

export function resetSlot(batch: Batch, index: i32): void {
  beginEpisode(batch, index, batch.slot(index));
  batch.publish(index);
  batch.itemise(index);
  batch.rewards.set(index, 0);
  batch.terminated.set(index, false);
  batch.truncated.set(index, false);
}

/** Gives −1 if all `count` slots are still running. */
export function firstFinishedSlot(batch: Batch, count: i32): i32 {
  for (let index = 0; index < count; index++) if (batch.slot(index).outcome != Outcome.running) return index;
  return -1;
}
