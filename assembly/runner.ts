// Plays a list of episodes under one policy, a few at a time.

import { Batch, resetSlot, stepSlots } from "./batch";
import { feel } from "./inner/feeling";
import { Extension } from "./inner/inner";
import { withhold } from "./policy/lesion";
import { decide, Policy } from "./policy/policy";
import { addressOf, Records, Values } from "./support/arrays";
import { scoreOf } from "./world/goal";
import { Outcome, Slot } from "./world/slot";
import { tick } from "./world/tick";
import { World } from "./world/world";

/** A field of the slot that is kept when an episode ends. One of a single byte is widened to four. */
@unmanaged
export class Column {
  offset: usize;
  bytes: i32;
  values: usize;
}

@unmanaged
export class Run {
  batch: Batch;
  lanes: i32;
  world: World;
  policy: Policy;
  /** For each lane, the row of the episode that it is playing, or −1 once there is none left for it. */
  rowOfLane: Values<i32>;
  /** Rows from `nextRow` up to, but not including, `endRow` have yet to start. */
  nextRow: i32;
  endRow: i32;
  playing: i32;

  seed: Values<u32>;
  episode: Values<u32>;
  /** For each row, the earlier episodes of its life. Those are the rows just before it. */
  lived: Values<u32>;
  columns: Records<Column>;
  columnCount: i32;
}

export function startRun(run: Run): void {
  run.playing = 0;
  for (let lane = 0; lane < run.lanes; lane++) {
    run.batch.slot(lane).outcome = u8(Outcome.survived);
    startNextLife(run, lane);
  }
}

/** Plays that many rounds without crossing to the host, and gives the number of episodes still in play. */
export function continueRun(run: Run, rounds: i32): i32 {
  const batch = run.batch;
  for (let round = 0; round < rounds && run.playing > 0; round++) {
    decide(run.policy, batch, run.lanes);
    for (let lane = 0; lane < run.lanes; lane++) {
      const slot = batch.slot(lane);
      if (slot.outcome != Outcome.running) continue;
      tick(slot, batch.actions.get(lane), batch.percept(lane));
      if (slot.world.has(Extension.any)) feel(slot, batch.percept(lane));
      withhold(slot, batch.percept(lane));
      if (slot.outcome != Outcome.running) endEpisode(run, lane, slot);
    }
  }
  return run.playing;
}

// The same round in three parts, between which the host can act and look.

export function decideRun(run: Run): void {
  decide(run.policy, run.batch, run.lanes);
}

/** `decides` saves the host a call, where it has no say in the actions. */
export function advanceRun(run: Run, decides: bool): void {
  if (decides) decideRun(run);
  for (let lane = 0; lane < run.lanes; lane++) if (run.rowOfLane.get(lane) >= 0) stepSlots(run.batch, lane, lane + 1);
}

export function refillRun(run: Run): void {
  for (let lane = 0; lane < run.lanes; lane++) {
    const slot = run.batch.slot(lane);
    if (run.rowOfLane.get(lane) >= 0 && slot.outcome != Outcome.running) endEpisode(run, lane, slot);
  }
}

/** @inline */
function livesOn(run: Run, row: i32): bool {
  return row < run.endRow && run.lived.get(row) > 0;
}

function startNextLife(run: Run, lane: i32): void {
  run.rowOfLane.set(lane, -1);
  if (run.nextRow == run.endRow) return;
  startEpisode(run, lane, run.nextRow++);
  while (livesOn(run, run.nextRow)) run.nextRow++;
}

function startEpisode(run: Run, lane: i32, row: i32): void {
  const slot = run.batch.slot(lane);
  slot.world = run.world;
  slot.seed = run.seed.get(row);
  slot.episode = run.episode.get(row);
  slot.episodesLived = run.lived.get(row);
  run.rowOfLane.set(lane, row);
  run.playing++;
  resetSlot(run.batch, lane);
}

function endEpisode(run: Run, lane: i32, slot: Slot): void {
  const row = run.rowOfLane.get(lane);
  slot.score = scoreOf(slot);
  for (let index = 0; index < run.columnCount; index++) {
    const column = run.columns.at(index);
    const field = addressOf(slot) + column.offset;
    if (column.bytes == 8) store<u64>(column.values + 8 * usize(row), load<u64>(field));
    else store<u32>(column.values + 4 * usize(row), column.bytes == 4 ? load<u32>(field) : u32(load<u8>(field)));
  }
  run.playing--;
  if (livesOn(run, row + 1)) startEpisode(run, lane, row + 1);
  else startNextLife(run, lane);
}
