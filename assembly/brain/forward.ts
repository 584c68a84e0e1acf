// One decision: propose, arbitrate, gate, correct, and correct again.

import { Batch } from "../batch";
import { addressOf } from "../support/arrays";
import { MECHANICS } from "../support/features";
import { Stream } from "../support/random";
import { all } from "../support/vectors";
import { ACTION_COUNT } from "../world/directions";
import { Percept, SIGNAL_COUNT } from "../world/percept";
import { Slot } from "../world/slot";
import { Activations, Lanes, ROW_BYTES, transposeFrom, whereChosen } from "./activations";
import { gateOf, overrule, weighEvidence } from "./arbitration";
import { Brain, Proposer, VALENCE_COUNT, Valence } from "./brain";
import { largest, sampled } from "./choice";
import { Network } from "./layer";
import { runNetwork } from "./network";
import { forget } from "./recurrence";
import { Reflex, respond } from "./reflexes";

/** How the valence, the intent and the action are chosen. */
export enum Choosing {
  best,
  /** The valence and the action are sampled. */
  sampling,
  /** Likewise, but in training, where nothing steers. */
  exploring,
  /** They are left as they were when this step was played. */
  recalling,
}

const FOOD_STEERING: f32 = 3;

/** Readies a slot's lane, but for the base signals, which `gatherSignals` then brings for all lanes. */
export function perceive(brain: Brain, activations: Activations, lane: i32, row: Percept, slot: Slot): void {
  brain.lesion.blank(row, slot);
  for (let signal = 0; signal < brain.innerSignalCount; signal++)
    activations.set(usize(SIGNAL_COUNT + signal) * ROW_BYTES, lane, slot.inner.signals.get(signal));
  const responds = brain.reflexScale != 0 || brain.needsResponses;
  for (let index = 0; index < brain.proposerCount && responds; index++) {
    const proposer = brain.proposers.at(index);
    activations.set(proposer.response, lane, f32(respond(proposer.reflex, row)));
  }
  if (slot.steps == 0) forget(brain, activations, lane);
}

/** Four slots by four signals at a time. The last four of each overlap or repeat those before. */
export function gatherSignals(brain: Brain, activations: Activations, batch: Batch, firstSlot: i32, count: i32): void {
  for (let lane = 0; lane < count; lane += 4) {
    const a = addressOf(batch.percept(firstSlot + lane));
    const b = addressOf(batch.percept(firstSlot + min(lane + 1, count - 1)));
    const c = addressOf(batch.percept(firstSlot + min(lane + 2, count - 1)));
    const d = addressOf(batch.percept(firstSlot + min(lane + 3, count - 1)));
    const lanes = addressOf(activations.lanesFrom(lane));
    for (let next = 0; next < SIGNAL_COUNT; next += 4) {
      const signal = usize(min(next, SIGNAL_COUNT - 4));
      const at = signal * 4;
      transposeFrom(lanes + signal * ROW_BYTES, ROW_BYTES, a + at, b + at, c + at, d + at);
    }
    if (MECHANICS && brain.retinaCount > 0) gatherRetina(brain, lanes, batch, firstSlot + lane, count - lane - 1);
  }
}

/** For four slots, of which `more` follow the first. The rest repeat the last. */
function gatherRetina(brain: Brain, lanes: usize, batch: Batch, first: i32, more: i32): void {
  const a = addressOf(batch.slot(first).retina);
  const b = addressOf(batch.slot(first + min(1, more)).retina);
  const c = addressOf(batch.slot(first + min(2, more)).retina);
  const d = addressOf(batch.slot(first + min(3, more)).retina);
  let words = all(0);
  let loaded: usize = -1;
  for (let index = 0; index < brain.retinaCount; index++) {
    const bit = brain.retinaBits.get(index);
    const at = usize(bit >> 5) * 4;
    if (at != loaded) words = i32x4(load<i32>(a + at), load<i32>(b + at), load<i32>(c + at), load<i32>(d + at));
    loaded = at;
    const isSet = i32x4.shr_s(i32x4.shl(words, 31 - (bit & 31)), 31);
    v128.store(lanes + brain.retina + usize(index) * ROW_BYTES, v128.and(isSet, all(1)));
  }
}

/** The draws from which one lane's valence and action are sampled. @inline */
export function drawChoices(brain: Brain, activations: Activations, lane: i32, stream: Stream): void {
  activations.set(brain.draws, lane, f32(stream.unit()));
  activations.set(brain.draws + ROW_BYTES, lane, f32(stream.unit()));
}

/** `count` is a multiple of the lane group. */
export function forward(brain: Brain, activations: Activations, count: i32, choosing: Choosing): void {
  for (let index = 0; index < brain.proposerCount; index++)
    runNetwork(brain.proposers.at(index).network, brain.weights, activations, count);
  if (brain.hasArbitration) arbitrate(brain, activations, count, choosing);
  for (let lane = 0; lane < count; lane += 4) sumProposals(brain, activations.lanesFrom(lane));
  correct(brain, brain.actionCenter, activations, count);

  for (let lane = 0; lane < count && brain.motorCortex.layerCount > 0; lane += 4) {
    const lanes = activations.lanesFrom(lane);
    if (choosing != Choosing.recalling) lanes.set(brain.intent, 0, largest(lanes, brain.logits, ACTION_COUNT));
    for (let action = 0; action < ACTION_COUNT; action++)
      lanes.set(brain.intentOneHot, action, whereChosen(lanes.get(brain.intent), action, all(1)));
  }
  correct(brain, brain.motorCortex, activations, count);

  for (let lane = 0; lane < count && choosing != Choosing.recalling; lane += 4) {
    const lanes = activations.lanesFrom(lane);
    if (brain.steers && choosing != Choosing.exploring) steerToFood(brain, lanes);
    if (choosing == Choosing.best) lanes.set(brain.action, 0, largest(lanes, brain.logits, ACTION_COUNT));
    else lanes.set(brain.action, 0, sampled(lanes, brain.logits, ACTION_COUNT, lanes.get(brain.draws, 1)));
  }
}

function arbitrate(brain: Brain, activations: Activations, count: i32, choosing: Choosing): void {
  for (let lane = 0; lane < count; lane += 4) weighEvidence(brain, activations.lanesFrom(lane));
  runNetwork(brain.arbiter, brain.weights, activations, count);
  const learned = brain.arbiter.layerCount > 0;
  for (let lane = 0; lane < count && choosing != Choosing.recalling; lane += 4) {
    const lanes = activations.lanesFrom(lane);
    let valence = largest(lanes, learned ? brain.arbiter.output : brain.scores, VALENCE_COUNT);
    if (choosing != Choosing.best && learned)
      valence = sampled(lanes, brain.arbiter.output, VALENCE_COUNT, lanes.get(brain.draws));
    if (brain.steers && choosing != Choosing.exploring) valence = overrule(lanes, valence);
    lanes.set(brain.valence, 0, valence);
  }
}

/** A proposer's logit for an action, with its reflex. @inline */
export function proposal(brain: Brain, proposer: Proposer, lanes: Lanes, action: i32): v128 {
  const reflex = whereChosen(lanes.get(proposer.response), action, all(brain.reflexScale * proposer.reflexStrength));
  return f32x4.add(lanes.get(proposer.network.output, action), reflex);
}

function sumProposals(brain: Brain, lanes: Lanes): void {
  const logits = brain.logits;
  for (let action = 0; action < ACTION_COUNT; action++) lanes.set(logits, action, all(0));
  for (let index = 0; index < brain.proposerCount; index++) {
    const proposer = brain.proposers.at(index);
    const gate = gateOf(brain, lanes, index);
    const opening = f32x4.mul(gate, lanes.get(proposer.kept));
    lanes.set(proposer.gate, 0, gate);
    for (let action = 0; action < ACTION_COUNT; action++) {
      const gated = f32x4.mul(opening, proposal(brain, proposer, lanes, action));
      lanes.set(proposer.gated, action, gated);
      lanes.add(logits, action, gated);
    }
  }
}

/** Adds a stage's output to the logits. */
function correct(brain: Brain, stage: Network, activations: Activations, count: i32): void {
  runNetwork(stage, brain.weights, activations, count);
  for (let lane = 0; lane < count && stage.layerCount > 0; lane += 4) {
    const lanes = activations.lanesFrom(lane);
    for (let action = 0; action < ACTION_COUNT; action++)
      lanes.add(brain.logits, action, lanes.get(stage.output, action));
  }
}

/** While hunger is in charge, favours the move of the hunger reflex. */
function steerToFood(brain: Brain, lanes: Lanes): void {
  const push = whereChosen(lanes.get(brain.valence), Valence.hunger, all(FOOD_STEERING));
  for (let index = 0; index < brain.proposerCount; index++) {
    const proposer = brain.proposers.at(index);
    for (let action = 0; action < ACTION_COUNT && proposer.reflex == Reflex.hunger; action++) {
      const own = f32x4.mul(push, lanes.get(proposer.kept));
      lanes.add(brain.logits, action, whereChosen(lanes.get(proposer.response), action, own));
    }
  }
}
