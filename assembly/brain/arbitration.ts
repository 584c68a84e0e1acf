// Which need is in charge, and how far that opens each proposer's gate.

import { addressOf, Values } from "../support/arrays";
import { all } from "../support/vectors";
import { Signal } from "../world/percept";
import { Lanes, oneMinus, tanh, whereChosen } from "./activations";
import { Brain, Cue, EVIDENCE_PER_VALENCE, Proposer, VALENCE_COUNT, Valence } from "./brain";

/** Fills in the cues and the scores. Exploration's evidence is partly the other three's weakness. */
export function weighEvidence(brain: Brain, lanes: Lanes): void {
  const cues = brain.cues;
  const shelterFreshness = oneMinus(lanes.signal(Signal.shelter_memory_age));
  const landmarks = f32x4.pmax(lanes.signal(Signal.food_visible), lanes.signal(Signal.shelter_visible));
  const pull = f32x4.add(f32x4.abs(lanes.signal(Signal.food_smell_dx)), f32x4.abs(lanes.signal(Signal.food_smell_dy)));
  lanes.set(cues, Cue.food_memory_freshness, oneMinus(lanes.signal(Signal.food_memory_age)));
  lanes.set(cues, Cue.shelter_recall, f32x4.pmax(lanes.signal(Signal.shelter_trace_strength), shelterFreshness));
  lanes.set(cues, Cue.off_shelter, oneMinus(lanes.signal(Signal.on_shelter)));
  lanes.set(cues, Cue.anything_visible, f32x4.pmax(landmarks, lanes.signal(Signal.predator_visible)));
  lanes.set(cues, Cue.food_smell_pull, f32x4.pmin(pull, all(1)));

  const threat = score(brain, lanes, Valence.threat);
  const needs = f32x4.pmax(score(brain, lanes, Valence.hunger), score(brain, lanes, Valence.sleep));
  lanes.set(cues, Cue.calm, oneMinus(f32x4.pmax(threat, needs)));
  lanes.set(cues, Cue.safety, oneMinus(threat));
  score(brain, lanes, Valence.exploration);
}

function score(brain: Brain, lanes: Lanes, valence: Valence): v128 {
  let sum = all(0);
  for (let index = valence * EVIDENCE_PER_VALENCE; index < (valence + 1) * EVIDENCE_PER_VALENCE; index++) {
    sum = f32x4.add(sum, f32x4.mul(all(brain.evidenceWeights.get(index)), lanes.get(brain.evidence.get(index))));
  }
  lanes.set(brain.scores, valence, sum);
  return sum;
}

/** A predator plainly in view, or else severe hunger, takes charge. */
export function overrule(lanes: Lanes, valence: v128): v128 {
  const starving = f32x4.ge(lanes.signal(Signal.hunger), all(0.8));
  const confronted = f32x4.gt(lanes.signal(Signal.predator_visible), all(0));
  return v128.bitselect(
    all(f32(Valence.threat)),
    v128.bitselect(all(f32(Valence.hunger)), valence, starving),
    confronted,
  );
}

/** @inline */
function lookUp(gates: Values<f32>, valence: v128): v128 {
  let gate = all(0);
  for (let index = 0; index < VALENCE_COUNT; index++)
    gate = v128.or(gate, whereChosen(valence, index, all(gates.get(index))));
  return gate;
}

/** @inline */
export function tabledGate(brain: Brain, proposer: Proposer, lanes: Lanes): v128 {
  const valence = lanes.get(brain.valence);
  const gate = lookUp(proposer.gates, valence);
  if (addressOf(proposer.otherGates) == 0) return gate;
  const bar = f32x4.mul(all(proposer.switchFactor), lanes.get(proposer.switchRival));
  return v128.bitselect(lookUp(proposer.otherGates, valence), gate, f32x4.gt(lanes.get(proposer.switchSignal), bar));
}

/** From −1 to 1: where a proposer's multiplier lies in its range. @inline */
export function leaning(brain: Brain, lanes: Lanes, proposer: i32): v128 {
  return tanh(lanes.get(brain.arbiter.output, VALENCE_COUNT + proposer));
}

/** @inline */
export function multiplierAt(brain: Brain, lean: v128): v128 {
  return f32x4.add(all(brain.multiplierMiddle), f32x4.mul(all(brain.multiplierReach), lean));
}

export function gateOf(brain: Brain, lanes: Lanes, index: i32): v128 {
  if (!brain.hasArbitration) return all(1);
  const tabled = tabledGate(brain, brain.proposers.at(index), lanes);
  if (brain.arbiter.layerCount == 0) return tabled;
  return f32x4.pmin(f32x4.mul(tabled, multiplierAt(brain, leaning(brain, lanes, index))), all(1));
}
