// PPO: the loss, its gradient through every stage of the brain, and Adam.

import { addressOf } from "../support/arrays";
import { all, limited, sumOfLanes } from "../support/vectors";
import { ACTION_COUNT } from "../world/directions";
import { Activations, exp, LaneCount, Lanes, Row, tanhSlope } from "./activations";
import { leaning, multiplierAt, tabledGate } from "./arbitration";
import { Brain, VALENCE_COUNT } from "./brain";
import { addPolicyGradient, largest, logProb, normaliser } from "./choice";
import { Choosing, forward, proposal } from "./forward";
import { backpropagate, runNetwork } from "./network";
import { carryBack, carryForward } from "./recurrence";
import { jointLogProb, valenceNormaliser } from "./rollout";
import { Learner, Trainer } from "./trainer";

const MOMENTUM_DECAY: f32 = 0.9;
const VARIANCE_DECAY: f32 = 0.999;
const ADAM_EPSILON: f32 = 1e-6;
const LONGEST_GRADIENT: f32 = 0.5;

/** Finds the loss and its gradient, both summed over one learner's share of the minibatch. */
export function learn(trainer: Trainer, index: i32): void {
  const learner = trainer.learners.at(index);
  memory.fill(addressOf(learner.weightGradient), 0, trainer.weightCount * 4);
  learner.loss = learner.entropy = learner.divergence = learner.clipped = learner.squaredValueError = 0;
  for (let at = index; at < trainer.sequenceCount; at += trainer.learnerCount)
    learnFromSequence(trainer, learner, trainer.order.get(at) * trainer.sequenceLength);
}

/** Forward through every step, from the state that the first had when it was played, and then back. */
function learnFromSequence(trainer: Trainer, learner: Learner, firstStep: i32): void {
  const brain = trainer.brain;
  const last = trainer.sequenceLength - 1;
  for (let step = 0; step <= last; step++) {
    const activations = trainer.stepOf(learner, step);
    memory.copy(addressOf(activations), addressOf(trainer.rolloutStep(firstStep + step)), trainer.stepBytes);
    if (step > 0) carryForward(brain, trainer.stepOf(learner, step - 1), activations, trainer.continues);
    forward(brain, activations, LaneCount.lanes, Choosing.recalling);
    runNetwork(trainer.critic, brain.weights, activations, LaneCount.lanes);
  }
  for (let step = last; step >= 0; step--) {
    const activations = trainer.stepOf(learner, step);
    memory.fill(addressOf(learner.gradients) + trainer.stepBytes, 0, trainer.critic.scratch - trainer.stepBytes);
    carryBack(brain, activations, learner.gradients, trainer.continues, step == last);
    learnFromStep(trainer, learner, activations);
  }
}

function learnFromStep(trainer: Trainer, learner: Learner, activations: Activations): void {
  const brain = trainer.brain;
  const gradients = learner.gradients;
  for (let lane = 0; lane < LaneCount.lanes; lane += 4) {
    const lanes = activations.lanesFrom(lane);
    const grad = gradients.lanesFrom(lane);
    learner.loss +=
      sumOfLanes(policyLoss(trainer, learner, lanes, grad)) + sumOfLanes(valueLoss(trainer, learner, lanes, grad));
    // The logits are a sum, so each of its terms has their gradient.
    if (brain.motorCortex.layerCount > 0) copyGradients(grad, brain.logits, brain.motorCortex.output);
    if (brain.actionCenter.layerCount > 0) copyGradients(grad, brain.logits, brain.actionCenter.output);
    for (let index = 0; index < brain.proposerCount && !trainer.localCredit; index++)
      copyGradients(grad, brain.logits, brain.proposers.at(index).gated);
  }
  backpropagate(trainer.critic, brain.weights, learner.weightGradient, activations, gradients);
  backpropagate(brain.motorCortex, brain.weights, learner.weightGradient, activations, gradients);
  backpropagate(brain.actionCenter, brain.weights, learner.weightGradient, activations, gradients);

  for (let index = 0; index < brain.proposerCount; index++) {
    for (let lane = 0; lane < LaneCount.lanes; lane += 4) {
      const lanes = activations.lanesFrom(lane);
      learner.loss += sumOfLanes(undoGate(trainer, index, lanes, gradients.lanesFrom(lane)));
      if (trainer.reflexWeight > 0)
        learner.loss += sumOfLanes(reflexLoss(trainer, index, lanes, gradients.lanesFrom(lane)));
    }
    backpropagate(brain.proposers.at(index).network, brain.weights, learner.weightGradient, activations, gradients);
  }
  backpropagate(brain.arbiter, brain.weights, learner.weightGradient, activations, gradients);
}

/** @inline */
function copyGradients(gradients: Lanes, from: Row, to: Row): void {
  for (let action = 0; action < ACTION_COUNT; action++) gradients.set(to, action, gradients.get(from, action));
}

/** The clipped surrogate, the entropy bonus, and the arbiter's pull toward the fixed sums. */
function policyLoss(trainer: Trainer, learner: Learner, lanes: Lanes, gradients: Lanes): v128 {
  const brain = trainer.brain;
  const actionNorm = normaliser(lanes, brain.logits, ACTION_COUNT);
  const valenceNorm = valenceNormaliser(brain, lanes);
  const logRatio = f32x4.sub(jointLogProb(brain, lanes, actionNorm, valenceNorm), lanes.get(trainer.logProb));
  const ratio = exp(logRatio);
  const clippedRatio = limited(ratio, 1 - trainer.clip, 1 + trainer.clip);
  // Schulman's estimate of the KL divergence, as Stable-Baselines3 reports it.
  learner.divergence += sumOfLanes(f32x4.sub(f32x4.sub(ratio, all(1)), logRatio));
  learner.clipped += popcnt(i32x4.bitmask(f32x4.ne(ratio, clippedRatio)));
  const centred = f32x4.sub(lanes.get(trainer.rewardThenAdvantage), all(trainer.advantageMean));
  const advantage = f32x4.mul(centred, all(trainer.advantageScale));
  const gain = f32x4.mul(ratio, advantage);
  const clippedGain = f32x4.mul(clippedRatio, advantage);
  const weight = v128.and(gain, f32x4.le(gain, clippedGain));

  const entropy = addPolicyGradient(
    lanes,
    gradients,
    brain.logits,
    ACTION_COUNT,
    actionNorm,
    lanes.get(brain.action),
    weight,
    trainer.entropyBonus,
  );
  learner.entropy += sumOfLanes(entropy);
  let merit = f32x4.add(f32x4.pmin(gain, clippedGain), f32x4.mul(all(trainer.entropyBonus), entropy));
  if (brain.arbiter.layerCount > 0) {
    const logits = brain.arbiter.output;
    const fixedChoice = largest(lanes, brain.scores, VALENCE_COUNT);
    const pull = all(trainer.priorWeight);
    addPolicyGradient(lanes, gradients, logits, VALENCE_COUNT, valenceNorm, lanes.get(brain.valence), weight, 0);
    addPolicyGradient(lanes, gradients, logits, VALENCE_COUNT, valenceNorm, fixedChoice, pull, 0);
    merit = f32x4.add(merit, f32x4.mul(pull, logProb(lanes, logits, VALENCE_COUNT, valenceNorm, fixedChoice)));
  }
  return f32x4.neg(merit);
}

/** @inline */
function valueLoss(trainer: Trainer, learner: Learner, lanes: Lanes, gradients: Lanes): v128 {
  const error = f32x4.sub(lanes.get(trainer.critic.output), lanes.get(trainer.valueThenTarget));
  learner.squaredValueError += sumOfLanes(f32x4.mul(error, error));
  const grad = f32x4.mul(all(trainer.valueWeight), error);
  gradients.set(trainer.critic.output, 0, grad);
  return f32x4.mul(all(0.5), f32x4.mul(grad, error));
}

/** Passes the gated logits' gradients to the proposer and to its multiplier. Gives the multiplier's pull toward 1. */
function undoGate(trainer: Trainer, index: i32, lanes: Lanes, gradients: Lanes): v128 {
  const brain: Brain = trainer.brain;
  const proposer = brain.proposers.at(index);
  const kept = lanes.get(proposer.kept);
  const gate = lanes.get(proposer.gate);
  let gateGradient = all(0);
  for (let action = 0; action < ACTION_COUNT; action++) {
    const grad = f32x4.mul(kept, gradients.get(proposer.gated, action));
    gradients.set(proposer.network.output, action, f32x4.mul(grad, gate));
    gateGradient = f32x4.add(gateGradient, f32x4.mul(grad, proposal(brain, proposer, lanes, action)));
  }
  if (brain.arbiter.layerCount == 0) return all(0);

  const lean = leaning(brain, lanes, index);
  const excess = f32x4.sub(multiplierAt(brain, lean), all(1));
  const pull = f32x4.mul(all(trainer.priorWeight), excess);
  const throughGate = v128.and(f32x4.mul(gateGradient, tabledGate(brain, proposer, lanes)), f32x4.lt(gate, all(1)));
  const steepness = f32x4.mul(all(brain.multiplierReach), tanhSlope(lean));
  gradients.set(brain.arbiter.output, VALENCE_COUNT + index, f32x4.mul(f32x4.add(throughGate, pull), steepness));
  return f32x4.mul(all(0.5), f32x4.mul(pull, excess));
}

/** Teaches a proposer its reflex's action, where that has one. */
function reflexLoss(trainer: Trainer, index: i32, lanes: Lanes, gradients: Lanes): v128 {
  const proposer = trainer.brain.proposers.at(index);
  const logits = proposer.network.output;
  const response = lanes.get(proposer.response);
  const weight = v128.and(f32x4.mul(all(trainer.reflexWeight), lanes.get(proposer.kept)), f32x4.ge(response, all(0)));
  const norm = normaliser(lanes, logits, ACTION_COUNT);
  addPolicyGradient(lanes, gradients, logits, ACTION_COUNT, norm, response, weight, 0);
  return f32x4.neg(f32x4.mul(weight, logProb(lanes, logits, ACTION_COUNT, norm, response)));
}

/** One step of Adam, the `step`th, on the mean of the learners' gradients. Gives that mean's length. */
export function adamStep(trainer: Trainer, learningRate: f32, step: i32): f32 {
  const bytes = usize(trainer.weightCount) * 4;
  const gradient = addressOf(trainer.gradient);
  memory.fill(gradient, 0, bytes);
  for (let index = 0; index < trainer.learnerCount; index++) {
    const share = addressOf(trainer.learners.at(index).weightGradient);
    for (let at: usize = 0; at < bytes; at += 16)
      v128.store(gradient + at, f32x4.add(v128.load(gradient + at), v128.load(share + at)));
  }
  let squares = all(0);
  for (let at: usize = 0; at < bytes; at += 16)
    squares = f32x4.add(squares, f32x4.mul(v128.load(gradient + at), v128.load(gradient + at)));
  const samples = f32(trainer.sequenceCount * trainer.sequenceLength * LaneCount.lanes);
  const length = sqrt(sumOfLanes(squares)) / samples;

  const scale = all(min<f32>(1, LONGEST_GRADIENT / length) / samples);
  const unbiasing: f32 =
    Mathf.sqrt(1 - Mathf.pow(VARIANCE_DECAY, f32(step))) / (1 - Mathf.pow(MOMENTUM_DECAY, f32(step)));
  const weights = addressOf(trainer.brain.weights);
  for (let at: usize = 0; at < bytes; at += 16) {
    const grad = f32x4.mul(scale, v128.load(gradient + at));
    const momentum = average(addressOf(trainer.momentum) + at, grad, MOMENTUM_DECAY);
    const variance = average(addressOf(trainer.variance) + at, f32x4.mul(grad, grad), VARIANCE_DECAY);
    const rate = f32x4.mul(all(learningRate * unbiasing), v128.load(addressOf(trainer.gains) + at));
    const change = f32x4.div(f32x4.mul(rate, momentum), f32x4.add(f32x4.sqrt(variance), all(ADAM_EPSILON)));
    v128.store(weights + at, f32x4.sub(v128.load(weights + at), change));
  }
  return length;
}

/** Updates a running average in place. What has all but vanished is dropped, since subnormal numbers are slow. @inline */
function average(at: usize, latest: v128, decay: f32): v128 {
  const blend = f32x4.add(f32x4.mul(all(decay), v128.load(at)), f32x4.mul(all(1 - decay), latest));
  const kept = v128.and(blend, f32x4.gt(f32x4.abs(blend), all(1e-30)));
  v128.store(at, kept);
  return kept;
}
