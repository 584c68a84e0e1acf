// A policy that is asked for every slot's action at once, as a network in another process wants to be.

import type { Arena } from "../engine/arena.js";
import { PolicyKind } from "../engine/generated/layout.js";
import { installSelection } from "../engine/selection.js";
import { registry } from "../registry/index.js";
import type { Controller, Lane } from "../rollout/policy.js";

/**
 * Gives an action for each slot. The pieces are arrays with a row for each slot: uniforms (f64), observations (f32),
 * seeds and episodes (u32), ticks (i32, −1 where the slot is idle), and whether the episode has just begun (u8).
 */
export type AskBatch = (pieces: readonly Uint8Array[]) => Uint8Array;

const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView) => new Uint8Array(buffer, byteOffset, byteLength);

export function batchedController(
  { heap, kernel, arrays }: Arena,
  { slots, drawsRandom, observe }: { slots: number; drawsRandom: boolean; observe: string[] | null },
  ask: AskBatch,
): Controller {
  const width = registry.signalsOf(observe ?? ["base"]).length;
  const selection = observe && installSelection(heap, observe);
  const copySelection = kernel.copySelection;
  const streamBytes = kernel.policyStateBytes();
  const streams = drawsRandom ? heap.allocate(slots * streamBytes) : 0;
  const observations = observe ? heap.array(Float32Array, slots * width) : arrays.percepts.subarray(0, slots * width);
  const [uniforms, seeds, episodes] = [new Float64Array(slots), new Uint32Array(slots), new Uint32Array(slots)];
  const [ticks, first] = [new Int32Array(slots), new Uint8Array(slots).fill(1)];
  const pieces = [uniforms, observations, seeds, episodes, ticks, first].map(bytesOf);
  let isPrimed = false;
  return {
    kernel: { kind: PolicyKind.outside },
    begin({ index, seed, episode, slot }) {
      seeds[index] = seed;
      episodes[index] = episode;
      first[index] = 1;
      if (drawsRandom) kernel.seedPolicyStream(streams + index * streamBytes, slot.address);
    },
    act(lanes) {
      ticks.fill(-1);
      for (const { index, steps, percept, slot } of lanes) {
        if (selection) copySelection(selection, percept.byteOffset, slot.address, observations.byteOffset, index);
        ticks[index] = steps;
        if (drawsRandom) uniforms[index] = kernel.drawUnit(streams + index * streamBytes);
      }
      // A slot that has had no episode shows a real observation, since a row of zeros could make a network divide by 0.
      const shown = (lanes[0] as Lane).index;
      for (let index = 0; !isPrimed && index < slots; index++)
        if (ticks[index] === -1) observations.copyWithin(index * width, shown * width, (shown + 1) * width);
      isPrimed = true;
      arrays.actions.set(ask(pieces));
      first.fill(0);
    },
  };
}
