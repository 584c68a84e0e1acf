// Plays a group of environments for some steps, and works out how each choice turned out.

import { stepSlots } from "../batch";
import { addressOf } from "../support/arrays";
import { entropyPool, Stream, StreamName } from "../support/random";
import { all, sumOfLanes } from "../support/vectors";
import { ACTION_COUNT } from "../world/directions";
import { Outcome } from "../world/slot";
import { Activations, LaneCount, Lanes, ROW_BYTES } from "./activations";
import { Brain, VALENCE_COUNT } from "./brain";
import { logProb, normaliser } from "./choice";
import { Choosing, drawChoices, forward, gatherSignals, perceive } from "./forward";
import { runNetwork } from "./network";
import { carryOver } from "./recurrence";
import { EnvGroup, Trainer } from "./trainer";

/** The critic is told of no more time left than this, in ticks. */
const FORESIGHT: f32 = 120;

/** The valence is one of the policy's choices wherever it is sampled. */
export function jointLogProb(brain: Brain, lanes: Lanes, actionNorm: v128, valenceNorm: v128): v128 {
  const ofAction = logProb(lanes, brain.logits, ACTION_COUNT, actionNorm, lanes.get(brain.action));
  if (brain.arbiter.layerCount == 0) return ofAction;
  return f32x4.add(
    ofAction,
    logProb(lanes, brain.arbiter.output, VALENCE_COUNT, valenceNorm, lanes.get(brain.valence)),
  );
}

/** @inline */
export function valenceNormaliser(brain: Brain, lanes: Lanes): v128 {
  return brain.arbiter.layerCount > 0 ? normaliser(lanes, brain.arbiter.output, VALENCE_COUNT) : all(0);
}

export function rollOut(trainer: Trainer, index: i32): void {
  const brain = trainer.brain;
  const group = trainer.groups.at(index);
  const activations = group.activations;
  const firstSlot = index * LaneCount.lanes;
  const stream = group.stream;
  if (trainer.firstStep == 0) {
    stream.seed(entropyPool(trainer.seed, trainer.round), StreamName.policy + 1 + index);
    group.episodes = group.survivors = group.totalReturn = 0;
  }
  for (let step = trainer.firstStep; step <= trainer.lastStep; step++) {
    observe(trainer, activations, firstSlot);
    if (step == trainer.horizon) {
      estimateAdvantages(trainer, group, index);
      break;
    }
    draw(trainer, activations, stream);
    forward(brain, activations, LaneCount.lanes, Choosing.exploring);
    for (let lane = 0; lane < LaneCount.lanes; lane += 4) {
      const lanes = activations.lanesFrom(lane);
      const actionNorm = normaliser(lanes, brain.logits, ACTION_COUNT);
      lanes.set(trainer.logProb, 0, jointLogProb(brain, lanes, actionNorm, valenceNormaliser(brain, lanes)));
      lanes.set(trainer.valueThenTarget, 0, lanes.get(trainer.critic.output));
    }
    act(trainer, group, firstSlot);
    memory.copy(
      addressOf(trainer.rolloutStep(index * trainer.horizon + step)),
      addressOf(activations),
      trainer.stepBytes,
    );
    carryOver(brain, activations);
  }
}

/** Also has the critic judge what it is shown. */
function observe(trainer: Trainer, activations: Activations, firstSlot: i32): void {
  for (let lane = 0; lane < LaneCount.lanes; lane++) {
    const slot = trainer.batch.slot(firstSlot + lane);
    perceive(trainer.brain, activations, lane, trainer.batch.percept(firstSlot + lane), slot);
    activations.set(trainer.clock, lane, f32(slot.clock) / f32(slot.world.cycle));
    activations.set(trainer.clock + ROW_BYTES, lane, min<f32>(1, f32(slot.world.max_ticks - slot.steps) / FORESIGHT));
  }
  gatherSignals(trainer.brain, activations, trainer.batch, firstSlot, LaneCount.lanes);
  runNetwork(trainer.critic, trainer.brain.weights, activations, LaneCount.lanes);
}

/** Dropout always leaves one proposer. */
function draw(trainer: Trainer, activations: Activations, stream: Stream): void {
  const brain = trainer.brain;
  for (let lane = 0; lane < LaneCount.lanes; lane++) {
    drawChoices(brain, activations, lane, stream);
    let anyKept = false;
    for (let index = 0; index < brain.proposerCount; index++) {
      const kept = trainer.dropout == 0 || stream.unit() >= trainer.dropout;
      activations.set(brain.proposers.at(index).kept, lane, f32(i32(kept)));
      if (kept) anyKept = true;
    }
    if (!anyKept) activations.set(brain.proposers.at(stream.index(brain.proposerCount)).kept, lane, 1);
  }
}

function act(trainer: Trainer, group: EnvGroup, firstSlot: i32): void {
  const batch = trainer.batch;
  const activations = group.activations;
  for (let lane = 0; lane < LaneCount.lanes; lane++)
    batch.actions.set(firstSlot + lane, u8(activations.get(trainer.brain.action, lane)));
  stepSlots(batch, firstSlot, firstSlot + LaneCount.lanes);
  for (let lane = 0; lane < LaneCount.lanes; lane++) {
    const slot = firstSlot + lane;
    // The critic knows the time left, so running out of it is an ending like any other.
    const ended = batch.terminated.get(slot) || batch.truncated.get(slot);
    activations.set(trainer.rewardThenAdvantage, lane, trainer.rewardScale * batch.rewards.get(slot));
    activations.set(trainer.continues, lane, ended ? 0 : 1);
    if (!ended) continue;
    group.episodes++;
    group.survivors += f64(i32(batch.episodeOutcomes.get(slot) == Outcome.survived));
    group.totalReturn += batch.episodeReturns.get(slot);
  }
}

/** Generalised advantage estimation, from the last step back. */
function estimateAdvantages(trainer: Trainer, group: EnvGroup, index: i32): void {
  group.advantageSum = group.advantageSquares = group.targetSum = group.targetSquares = 0;
  for (let lane = 0; lane < LaneCount.lanes; lane += 4) {
    let nextValue = group.activations.lanesFrom(lane).get(trainer.critic.output);
    let advantage = all(0);
    for (let step = trainer.horizon - 1; step >= 0; step--) {
      const lanes = trainer.rolloutStep(index * trainer.horizon + step).lanesFrom(lane);
      const value = lanes.get(trainer.valueThenTarget);
      const discount = f32x4.mul(all(trainer.discount), lanes.get(trainer.continues));
      const future = f32x4.add(nextValue, f32x4.mul(all(trainer.gaeLambda), advantage));
      advantage = f32x4.sub(f32x4.add(lanes.get(trainer.rewardThenAdvantage), f32x4.mul(discount, future)), value);
      lanes.set(trainer.rewardThenAdvantage, 0, advantage);
      const target = f32x4.add(value, advantage);
      lanes.set(trainer.valueThenTarget, 0, target);
      group.targetSum += sumOfLanes(target);
      group.targetSquares += sumOfLanes(f32x4.mul(target, target));
      group.advantageSum += sumOfLanes(advantage);
      group.advantageSquares += sumOfLanes(f32x4.mul(advantage, advantage));
      nextValue = value;
    }
  }
}
