// Plays a list of episodes under one policy, a few at a time, without crossing to the host per step.

import { Batch } from "./batch";
import { feel } from "./inner/feeling";
import { Extension } from "./inner/inner";
import { decide, Policy } from "./policy/policy";
import { Values } from "./support/arrays";
import { reset } from "./world/reset";
import { Outcome, Slot } from "./world/slot";
import { tick } from "./world/tick";
import { World } from "./world/world";

@unmanaged
export class Run {
  batch: Batch;
  lanes: i32;
  world: World;
  policy: Policy;
  /** For each lane, the row of the episode that it is playing. */
  rowOfLane: Values<i32>;
  /** Rows from `nextRow` up to, but not including, `endRow` have yet to start. */
  nextRow: i32;
  endRow: i32;
  playing: i32;
  /** For each row, the earlier episodes of its life. Those are the rows just before it. */
  lived: Values<u32>;

  // Columns. The first two name the episodes, and the rest take their results.
  seed: Values<u32>;
  episode: Values<u32>;
  return: Values<f64>;
  ticks: Values<i32>;
  outcome: Values<i32>;
  meals: Values<i32>;
  bites: Values<i32>;
  sightings: Values<i32>;
  escapes: Values<i32>;
  sleep_ticks: Values<i32>;
  night_ticks: Values<i32>;
  sheltered_night_ticks: Values<i32>;
}

export function startRun(run: Run): void {
  run.playing = 0;
  for (let lane = 0; lane < run.lanes; lane++) {
    run.batch.slot(lane).outcome = u8(Outcome.survived);
    startNextLife(run, lane);
  }
}

/**
 * Gives the number of episodes still in play. The host calls this over and over, because V8 only
 * swaps in optimised code between calls.
 */
export function continueRun(run: Run, rounds: i32): i32 {
  const batch = run.batch;
  for (let round = 0; round < rounds && run.playing > 0; round++) {
    decide(run.policy, batch, run.lanes);
    for (let lane = 0; lane < run.lanes; lane++) {
      const slot = batch.slot(lane);
      if (slot.outcome != Outcome.running) continue;
      tick(slot, batch.actions.get(lane), batch.percept(lane));
      if (slot.world.has(Extension.any)) feel(slot, batch.percept(lane));
      if (slot.outcome == Outcome.running) continue;
      const row = run.rowOfLane.get(lane);
      recordEpisode(run, row, slot);
      run.playing--;
      if (livesOn(run, row + 1)) startEpisode(run, lane, row + 1);
      else startNextLife(run, lane);
    }
  }
  return run.playing;
}

/** @inline */
function livesOn(run: Run, row: i32): bool {
  return row < run.endRow && run.lived.get(row) > 0;
}

function startNextLife(run: Run, lane: i32): void {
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
  reset(slot, run.batch.percept(lane));
}

function recordEpisode(run: Run, row: i32, slot: Slot): void {
  run.return.set(row, slot.episodeReturn);
  run.ticks.set(row, slot.steps);
  run.outcome.set(row, slot.outcome);
  run.meals.set(row, slot.meals);
  run.bites.set(row, slot.bites);
  run.sightings.set(row, slot.sightings);
  run.escapes.set(row, slot.escapes);
  run.sleep_ticks.set(row, slot.sleepTicks);
  run.night_ticks.set(row, slot.nightTicks);
  run.sheltered_night_ticks.set(row, slot.shelteredNightTicks);
}
