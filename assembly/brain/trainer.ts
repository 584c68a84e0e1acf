// What training shares between threads. The host fills it in.
//
// A group has an environment for each lane. A rollout step is the first rows of its activations at one step: all
// that is needed to go through that step again. Minibatches are made of sequences of rollout steps:
// a group's whole rollout if a gradient goes back through time, and otherwise single steps.

import { Batch } from "../batch";
import { Records, Values } from "../support/arrays";
import { Stream } from "../support/random";
import { Activations, Row } from "./activations";
import { Brain } from "./brain";
import { Network } from "./layer";

/** What one group met in a rollout. */
@unmanaged
export class EnvGroup {
  activations: Activations;
  stream: Stream;
  episodes: f64;
  survivors: f64;
  totalReturn: f64;
  advantageSum: f64;
  advantageSquares: f64;
  /** Of what the critic is to learn. */
  targetSum: f64;
  targetSquares: f64;
}

/** A share of every minibatch. There are as many on any machine, so sums never depend on threads. */
@unmanaged
export class Learner {
  /** For each step of a sequence, one after another. */
  activations: Activations;
  /** Of the loss, with respect to each activation. */
  gradients: Activations;
  weightGradient: Values<f32>;
  /** Summed over its samples. */
  loss: f64;
  entropy: f64;
  divergence: f64;
  clipped: f64;
  squaredValueError: f64;
}

@unmanaged
export class Trainer {
  brain: Brain;
  /** Estimates the return to come. It is no part of the brain, though its weights follow the brain's. */
  critic: Network;
  weightCount: i32;
  batch: Batch;
  groups: Records<EnvGroup>;
  learners: Records<Learner>;
  learnerCount: i32;
  activationBytes: usize;

  horizon: i32;
  /** The steps of the round that `rollOut` is to play. At `horizon`, it sums the round up. */
  firstStep: i32;
  lastStep: i32;
  rolloutSteps: usize;
  stepBytes: usize;
  /** The sequences of the minibatch under way. */
  order: Values<i32>;
  sequenceCount: i32;
  sequenceLength: i32;

  /** Two rows for the critic alone: the share of a day and night gone by, and the time left. */
  clock: Row;
  logProb: Row;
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

  @inline stepOf(learner: Learner, step: i32): Activations {
    return changetype<Activations>(changetype<usize>(learner.activations) + usize(step) * this.activationBytes);
  }

  @inline rolloutStep(index: i32): Activations {
    return changetype<Activations>(this.rolloutSteps + usize(index) * this.stepBytes);
  }
}
