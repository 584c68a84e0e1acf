// A policy maps a batch of rows, and its own state for each slot, to actions.

import { Batch } from "../batch";
import { Activations, LaneCount } from "../brain/activations";
import { Brain } from "../brain/brain";
import { Choosing, drawChoices, forward, gatherSignals, perceive } from "../brain/forward";
import { carryOver } from "../brain/recurrence";
import { Drive, InnerSignal } from "../inner/inner";
import { strideOf } from "../support/arrays";
import { EXTENSIONS } from "../support/features";
import { entropyPool, Stream, StreamName } from "../support/random";
import { ACTION_COUNT, Action } from "../world/directions";
import { Percept } from "../world/percept";
import { Outcome, Slot } from "../world/slot";
import { FORAGER_BYTES, Forager, forage, OWN_CHOICE } from "./forager";
import { Lesion } from "./lesion";
import { planAction } from "./oracle";

/** Each is a policy of that name everywhere, once `choose` has its rule. */
export enum Script {
  stay,
  random,
  forager,
  wary_forager,
  driven,
  oracle,
}

/** For a script that reads inner state, the `Extension`s that are turned on for it. */
export enum ScriptReads {
  wary_forager = 1,
  driven = 2,
}

export enum PolicyKind {
  script,
  brain,
  /** The host fills in the actions. */
  outside,
}

@unmanaged
export class Policy {
  kind: i32;
  script: i32;
  /** `policyStateBytes` for each slot. A policy sets up its own at an episode's first step. */
  states: usize;
  /** For a brain, which has a lane of its activations for each slot instead. */
  brain: Brain;
  activations: Activations;
  lesion: Lesion;
}

export function policyStateBytes(): usize {
  return max(strideOf<Stream>(), FORAGER_BYTES);
}

/** Fills in the action of each of the first `count` slots that is still running. */
export function decide(policy: Policy, batch: Batch, count: i32): void {
  let lanes = 0;
  for (let index = 0; index < count; index++) {
    const slot = batch.slot(index);
    if (slot.outcome != Outcome.running) continue;
    const row = batch.percept(index);
    policy.lesion.blank(row, slot);
    if (policy.kind == PolicyKind.brain) {
      perceive(policy.brain, policy.activations, index, row, slot);
      if (policy.brain.samples)
        drawChoices(policy.brain, policy.activations, index, streamIn(stateOf(policy, index), slot));
      lanes = index + 1;
    } else if (policy.kind == PolicyKind.script)
      batch.actions.set(index, u8(choose(policy.script, stateOf(policy, index), slot, row)));
  }
  if (lanes == 0) return;
  const group: i32 = LaneCount.laneGroup;
  gatherSignals(policy.brain, policy.activations, batch, 0, lanes);
  const choosing = policy.brain.samples ? Choosing.sampling : Choosing.best;
  forward(policy.brain, policy.activations, ((lanes + group - 1) / group) * group, choosing);
  carryOver(policy.brain, policy.activations);
  for (let lane = 0; lane < lanes; lane++)
    batch.actions.set(lane, u8(policy.activations.get(policy.brain.action, lane)));
}

/** @inline */
function choose(script: Script, state: usize, slot: Slot, row: Percept): Action {
  const forager = changetype<Forager>(state);
  if (script == Script.forager) return forage(forager, row, slot, 0, OWN_CHOICE);
  if (EXTENSIONS && script == Script.wary_forager)
    return forage(forager, row, slot, slot.inner.signals.get(InnerSignal.predator_aversion), OWN_CHOICE);
  if (EXTENSIONS && script == Script.driven) return forage(forager, row, slot, 0, driveIn(slot.inner.signals));
  if (script == Script.oracle) return planAction(slot);
  if (script == Script.stay) return Action.STAY;
  return streamIn(state, slot).index(ACTION_COUNT);
}

/** @inline */
function stateOf(policy: Policy, index: i32): usize {
  return policy.states + usize(index) * policyStateBytes();
}

/** For a policy whose state is its episode's stream of draws. @inline */
function streamIn(state: usize, slot: Slot): Stream {
  const stream = changetype<Stream>(state);
  if (slot.steps == 0) seedPolicyStream(stream, slot);
  return stream;
}

export function seedPolicyStream(stream: Stream, slot: Slot): void {
  stream.seed(entropyPool(slot.seed, slot.episode), StreamName.policy);
}

/** For a policy on the host. */
export function drawUnit(stream: Stream): f64 {
  return stream.unit();
}

/** With those signals lesioned, it explores. */
function driveIn(signals: Percept): Drive {
  let drive = Drive.flee;
  while (drive < Drive.explore && signals.get(InnerSignal.drive_flee + drive) == 0) drive++;
  return drive;
}
