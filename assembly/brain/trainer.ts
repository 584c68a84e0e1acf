// What training shares between threads. The host fills it in.
//
// A troop is a sheet's worth of slots. A page is the top of a troop's sheet at one step: all that
// is needed to go through that step again. Pages are what is shuffled into minibatches.

import { Batch } from "../batch";
import { Records, Values } from "../support/arrays";
import { Stream } from "../support/random";
import { Brain } from "./brain";
import { Network } from "./layer";
import { Row, Sheet } from "./sheet";

/** What one troop met in a rollout. */
@unmanaged
export class Troop {
  sheet: Sheet;
  stream: Stream;
  episodes: f64;
  survivors: f64;
  totalReturn: f64;
  advantageSum: f64;
  advantageSquares: f64;
}

/** A share of every minibatch. There are as many on any machine, so sums never depend on threads. */
@unmanaged
export class Learner {
  sheet: Sheet;
  slopes: Sheet;
  gradient: Values<f32>;
  /** Summed over its samples. */
  loss: f64;
  entropy: f64;
}

@unmanaged
export class Trainer {
  brain: Brain;
  /** Estimates the return to come. It is no part of the brain, though its weights follow the brain's. */
  critic: Network;
  weightCount: i32;
  batch: Batch;
  troops: Records<Troop>;
  learners: Records<Learner>;
  learnerCount: i32;
  sheetBytes: usize;

  horizon: i32;
  /** The steps of the round that `rollOut` is to play. At `horizon`, it sums the round up. */
  firstStep: i32;
  lastStep: i32;
  pages: usize;
  pageBytes: usize;
  /** The pages of the minibatch under way. */
  order: Values<i32>;
  pagesPerLearner: i32;

  /** Two rows for the critic alone: the share of a day and night gone by, and the time left. */
  clock: Row;
  logChance: Row;
  /** Each holds one thing during a rollout, and the other after it. */
  rewardThenAdvantage: Row;
  valueThenTarget: Row;
  continues: Row;

  seed: u32;
  /** Counts rollouts; with `seed`, it fixes every draw. */
  round: u32;
  rewardScale: f32;
  discount: f32;
  gaeLambda: f32;
  dropout: f32;
  advantageMean: f32;
  advantageScale: f32;
  clip: f32;
  entropyBonus: f32;
  valueWeight: f32;
  /** How hard proposers are pulled toward their reflexes, and the arbiter toward the fixed sums. */
  reflexWeight: f32;
  priorWeight: f32;
  /** Whether proposers get credit only for what they lead the action center to do. */
  localCredit: bool;

  // Adam's.
  gradient: Values<f32>;
  momentum: Values<f32>;
  variance: Values<f32>;
  /** Multiplies each weight's learning rate. */
  gains: Values<f32>;

  @inline page(index: i32): Sheet {
    return changetype<Sheet>(this.pages + usize(index) * this.pageBytes);
  }
}
