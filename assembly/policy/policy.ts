// A policy maps a batch of rows, and its own state for each slot, to actions.

import { Batch } from "../batch";
import { strideOf, Values } from "../support/arrays";
import { entropyPool, Stream, StreamName } from "../support/random";
import { ACTION_COUNT, Action } from "../world/directions";
import { Percept } from "../world/percept";
import { Outcome, Slot } from "../world/slot";
import { FORAGER_BYTES, Forager, forage } from "./forager";

export enum PolicyKind {
  stay,
  random,
  forager,
}

@unmanaged
export class Policy {
  kind: i32;
  /** `policyStateBytes` for each slot. A policy sets up its own at an episode's first step. */
  states: usize;
  /** A lesion: these signals are overwritten with these values before the policy reads them. */
  blankedSignals: Values<u8>;
  blankValues: Values<f32>;
  blankedCount: i32;
}

export function policyStateBytes(): usize {
  return max(strideOf<Stream>(), FORAGER_BYTES);
}

/** Fills in the action of each of the first `count` slots that is still running. */
export function decide(policy: Policy, batch: Batch, count: i32): void {
  for (let index = 0; index < count; index++) {
    const slot = batch.slot(index);
    if (slot.outcome != Outcome.running) continue;
    const row = batch.percept(index);
    for (let n = 0; n < policy.blankedCount; n++) row.set(policy.blankedSignals.get(n), policy.blankValues.get(n));
    batch.actions.set(index, u8(choose(policy.kind, policy.states + usize(index) * policyStateBytes(), slot, row)));
  }
}

/** @inline */
function choose(kind: PolicyKind, state: usize, slot: Slot, row: Percept): Action {
  if (kind == PolicyKind.forager) return forage(changetype<Forager>(state), row, slot.steps);
  if (kind == PolicyKind.stay) return Action.STAY;
  const stream = changetype<Stream>(state);
  if (slot.steps == 0) stream.seed(entropyPool(slot.seed, slot.episode), StreamName.policy);
  return stream.index(ACTION_COUNT);
}
