// One round of PPO: play, then learn from what happened. The arithmetic is in assembly/brain.

import { isMonolith } from "../brain/design.js";
import { LANES } from "../brain/wiring.js";
import { keysOf } from "../config/parsing.js";
import { shuffled } from "../config/randomise.js";
import { Brain, EnvGroup, Learner, Trainer } from "../engine/generated/layout.js";
import type { Field } from "../engine/heap.js";
import { SalticidError } from "../errors.js";
import { LEARN, ROLL_OUT } from "./jobs.js";
import { type Recipe, roundsOf } from "./recipe.js";
import type { RolloutBuffer } from "./rollout-buffer.js";
import type { TrainingRun } from "./run.js";

const VALUE_WEIGHT = 0.5;
/** Of the loss that teaches proposers their reflexes, at full reflex strength. */
const REFLEX_WEIGHT = 0.05;

/** Over the episodes that ended in a round, with its sampled actions, dropout and reflexes. */
export interface Practice {
  episodes: number;
  survivors: number;
  totalReturn: number;
  /** Per step, in nats. */
  entropy: number;
  /** Over every minibatch: how far the policy had moved from the one that played, in nats. */
  kl: number;
  clipFraction: number;
  /** The critic's mean squared error, in the reward's own units. */
  valueLoss: number;
  /** The share of the returns' variance that the critic foresaw, while playing. */
  explainedVariance: number;
}

/** Gives the kernel the settings of one round. The entropy bonus and the reflexes fade as training goes on. */
export function prepareRound({ arena: { heap }, address, wiring }: RolloutBuffer, recipe: Recipe, round: number): void {
  const { brain, ppo } = recipe;
  const progress = round / roundsOf(recipe);
  const reflexScale = brain.reflex_scale * Math.max(0, 1 - progress / ppo.reflex_fade);
  heap.fill(wiring.address, Brain, { reflexScale, needsResponses: false });
  heap.fill(address, Trainer, {
    seed: recipe.seed,
    round,
    lastStep: ppo.horizon,
    rewardScale: ppo.reward_scale,
    discount: ppo.discount,
    gaeLambda: ppo.gae_lambda,
    dropout: isMonolith(brain) ? 0 : brain.dropout,
    clip: ppo.clip,
    entropyBonus: ppo.entropy * (1 - progress),
    valueWeight: VALUE_WEIGHT,
    reflexWeight: REFLEX_WEIGHT * reflexScale,
    priorWeight: brain.prior_weight,
    localCredit: brain.credit === "local",
  });
}

/** `perform` has the threads do one job. */
export function playRound(
  { buffer, recipe, curriculumReward }: TrainingRun,
  round: number,
  perform: (job: number) => void,
): Practice {
  const { heap, kernel } = buffer.arena;
  const { ppo } = recipe;
  const overGroups = (field: Field) => buffer.groups.reduce((sum, { address }) => sum + heap.read(address, field), 0);
  const overLearners = (field: Field) => buffer.learners.reduce((sum, learner) => sum + heap.read(learner, field), 0);
  prepareRound(buffer, recipe, round);
  curriculumReward?.beginRound();
  for (let step = 0; curriculumReward && step <= ppo.horizon; step++) {
    heap.fill(buffer.address, Trainer, { firstStep: step, lastStep: step });
    perform(ROLL_OUT);
    if (step < ppo.horizon) curriculumReward.addRewards(step, ppo.reward_scale);
  }
  if (!curriculumReward) perform(ROLL_OUT);

  const samples = buffer.stepCount * LANES;
  const advantageMean = overGroups(EnvGroup.advantageSum) / samples;
  const varianceOf = (sum: Field, squares: Field) =>
    Math.max(0, overGroups(squares) / samples - (overGroups(sum) / samples) ** 2);
  const spread = Math.sqrt(varianceOf(EnvGroup.advantageSum, EnvGroup.advantageSquares));
  const targetVariance = varianceOf(EnvGroup.targetSum, EnvGroup.targetSquares);
  heap.fill(buffer.address, Trainer, { advantageMean, advantageScale: 1 / (spread + 1e-6) });

  const learningRate = ppo.learning_rate * (1 - round / roundsOf(recipe));
  const minibatches = buffer.sequenceCount / buffer.order.length;
  const sums = { divergence: 0, clipped: 0, squaredValueError: 0 };
  for (let pass = round * ppo.epochs; pass < (round + 1) * ppo.epochs; pass++) {
    const order = shuffled(buffer.sequenceCount, Math.imul(recipe.seed, 0x9e3779b1) + pass);
    for (let minibatch = 0; minibatch < minibatches; minibatch++) {
      buffer.order.set(order.subarray(minibatch * buffer.order.length, (minibatch + 1) * buffer.order.length));
      perform(LEARN);
      for (const key of keysOf(sums)) sums[key] += overLearners(Learner[key]);
      if (!Number.isFinite(kernel.adamStep(buffer.address, learningRate, pass * minibatches + minibatch + 1)))
        throw new SalticidError(
          "BAD_CONFIG",
          "training diverged; expected a lower ppo.learning_rate, or smaller rewards",
        );
    }
  }
  return {
    episodes: overGroups(EnvGroup.episodes),
    survivors: overGroups(EnvGroup.survivors),
    totalReturn: overGroups(EnvGroup.totalReturn),
    entropy: overLearners(Learner.entropy) / ppo.minibatch,
    kl: sums.divergence / (samples * ppo.epochs),
    clipFraction: sums.clipped / (samples * ppo.epochs),
    valueLoss: sums.squaredValueError / (samples * ppo.epochs) / ppo.reward_scale ** 2,
    // An advantage is what the critic's estimate fell short by.
    explainedVariance: targetVariance > 0 ? 1 - spread ** 2 / targetVariance : 0,
  };
}
