// The policies that run inside the kernel.

import { blankOf } from "../config/lesions.js";
import { keysOf } from "../config/parsing.js";
import { registry } from "../registry/index.js";
import type { SignalName } from "../registry/signals.js";
import type { Arena } from "./arena.js";
import { Policy, PolicyKind } from "./generated/layout.js";

export const POLICIES = keysOf(PolicyKind);
export type PolicyName = keyof typeof PolicyKind;

/** Who acts, and what it cannot sense. */
export interface Agent {
  policy: PolicyName;
  lesion: readonly SignalName[];
}

/** Room for each slot's policy state. Agents that take turns with an arena can share it. */
export const allocatePolicyStates = ({ heap, kernel, options }: Arena) =>
  heap.allocate(options.envs * kernel.policyStateBytes());

/** Gives the address to pass to the kernel's `decide`. */
export function installAgent(arena: Arena, { policy, lesion }: Agent, states = allocatePolicyStates(arena)): number {
  const { heap } = arena;
  return heap.create(Policy, {
    kind: PolicyKind[policy],
    states,
    blankedSignals: heap.store(Uint8Array.from(registry.columnsOf(lesion))),
    blankValues: heap.store(Float32Array.from(lesion, blankOf)),
    blankedCount: lesion.length,
  });
}
