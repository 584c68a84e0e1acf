// One decision: propose, arbitrate, gate, correct, and correct again.

import { addressOf } from "../support/arrays";
import { all } from "../support/vectors";
import { ACTION_COUNT } from "../world/directions";
import { Percept, SIGNAL_COUNT } from "../world/percept";
import { Slot } from "../world/slot";
import { Activations, Lanes, ROW_BYTES, whereChosen } from "./activations";
import { gateOf, overrule, weighEvidence } from "./arbitration";
import { Brain, Proposer, VALENCE_COUNT, Valence } from "./brain";
import { largest, sampled } from "./choice";
import { Mlp, runMlp } from "./layer";
import { Reflex, respond } from "./reflexes";

/** How the valence, the intent and the action are chosen. */
export enum Choosing {
  best,
  /** The valence and the action are sampled. */
  exploring,
  /** They are left as they were when this step was played. */
  recalling,
}

const FOOD_STEERING: f32 = 3;

/** Puts one slot's observation into its lane. */
export function perceive(brain: Brain, activations: Activations, lane: i32, row: Percept, slot: Slot): void {
  const isFirstStep = slot.steps == 0;
  brain.lesion.blank(row, slot);
  for (let signal = 0; signal < SIGNAL_COUNT; signal++)
    activations.set(usize(signal) * ROW_BYTES, lane, row.get(signal));
  for (let signal = 0; signal < brain.innerSignalCount; signal++)
    activations.set(usize(SIGNAL_COUNT + signal) * ROW_BYTES, lane, slot.inner.signals.get(signal));
  const responds = brain.reflexScale != 0 || brain.needsResponses;
  for (let index = 0; index < brain.proposerCount && (responds || isFirstStep); index++) {
    const proposer = brain.proposers.at(index);
    if (responds) activations.set(proposer.response, lane, f32(respond(proposer.reflex, row)));
    for (let unit = 0; isFirstStep && unit < proposer.previousCount; unit++)
      activations.set(proposer.previous + usize(unit) * ROW_BYTES, lane, 0);
  }
}

/** `count` is a multiple of the lane group. */
export function forward(brain: Brain, activations: Activations, count: i32, choosing: Choosing): void {
  for (let index = 0; index < brain.proposerCount; index++)
    runMlp(brain.proposers.at(index).network, brain.weights, activations, count);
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
    if (choosing == Choosing.exploring)
      lanes.set(brain.action, 0, sampled(lanes, brain.logits, ACTION_COUNT, lanes.get(brain.draws, 1)));
    else {
      if (brain.steers) steerToFood(brain, lanes);
      lanes.set(brain.action, 0, largest(lanes, brain.logits, ACTION_COUNT));
    }
  }
}

/** Hands each recurrent proposer's hidden units on to the next step. */
export function carryOver(brain: Brain, activations: Activations): void {
  for (let index = 0; index < brain.proposerCount; index++) {
    const proposer = brain.proposers.at(index);
    if (proposer.previousCount == 0) continue;
    const hidden = proposer.network.layers.at(0).outputs.get(0);
    memory.copy(
      addressOf(activations) + proposer.previous,
      addressOf(activations) + hidden,
      usize(proposer.previousCount) * ROW_BYTES,
    );
  }
}

function arbitrate(brain: Brain, activations: Activations, count: i32, choosing: Choosing): void {
  for (let lane = 0; lane < count; lane += 4) weighEvidence(brain, activations.lanesFrom(lane));
  runMlp(brain.arbiter, brain.weights, activations, count);
  const learned = brain.arbiter.layerCount > 0;
  for (let lane = 0; lane < count && choosing != Choosing.recalling; lane += 4) {
    const lanes = activations.lanesFrom(lane);
    let valence = largest(lanes, learned ? brain.arbiter.output : brain.scores, VALENCE_COUNT);
    if (choosing == Choosing.best && brain.steers) valence = overrule(lanes, valence);
    if (choosing == Choosing.exploring && learned)
      valence = sampled(lanes, brain.arbiter.output, VALENCE_COUNT, lanes.get(brain.draws));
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
function correct(brain: Brain, stage: Mlp, activations: Activations, count: i32): void {
  runMlp(stage, brain.weights, activations, count);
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
      lanes.add(brain.logits, action, whereChosen(lanes.get(proposer.response), action, push));
    }
  }
}
