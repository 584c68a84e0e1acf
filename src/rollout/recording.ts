// The actions of some episodes, from which they can be played again without their policy.

import { SalticidError } from "../errors.js";
import type { Controller, Observer } from "./policy.js";
import type { Episodes } from "./rows.js";

/** Its episodes are in rising order. */
export interface Recording extends Episodes {
  /** Where each episode's actions begin, and then where the last one's end. */
  starts: Uint32Array;
  actions: Uint8Array;
}

/** `each` has the actions of each episode. */
export function recordingOf({ seed, episode }: Episodes, each: readonly Uint8Array[]): Recording {
  const starts = new Uint32Array(each.length + 1);
  for (const [row, { length }] of each.entries()) starts[row + 1] = (starts[row] as number) + length;
  const actions = new Uint8Array(starts.at(-1) ?? 0);
  for (const [row, own] of each.entries()) actions.set(own, starts[row]);
  return { seed, episode, starts, actions };
}

export const actionsIn = ({ starts, actions }: Recording) =>
  Array.from(starts.subarray(1), (end, row) => actions.subarray(starts[row], end));

/** An observer that puts each episode's actions into `each`, by its row. */
export function recordInto(each: Uint8Array[]): Observer {
  const buffers: Uint8Array[] = [];
  return ({ index, row, steps, action, ended }) => {
    let buffer = buffers[index];
    if (!buffer || steps > buffer.length) {
      const longer = new Uint8Array(2 * Math.max(64, steps));
      longer.set(buffer ?? []);
      buffers[index] = buffer = longer;
    }
    if (steps > 0) buffer[steps - 1] = action;
    if (ended) each[row] = buffer.slice(0, steps);
  };
}

function rowOf({ seed: seeds, episode: episodes }: Recording, seed: number, episode: number): number {
  let [low, high] = [0, seeds.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (((seeds[middle] as number) - seed || (episodes[middle] as number) - episode) < 0) low = middle + 1;
    else high = middle;
  }
  return seeds[low] === seed && episodes[low] === episode ? low : -1;
}

/** Stands in for a policy on the host. `chosen` is the arena's array of actions. */
export function recordedController(recording: Recording, chosen: Uint8Array): Controller {
  const rows: number[] = [];
  return {
    kernel: {},
    begin({ index, seed, episode }) {
      rows[index] = rowOf(recording, seed, episode);
    },
    act(lanes) {
      for (const { index, steps, seed, episode } of lanes) {
        const row = rows[index] as number;
        const at = (recording.starts[row] as number) + steps;
        if (!(at < (recording.starts[row + 1] as number)))
          throw new SalticidError(
            "BAD_FILE",
            `the stored actions end before seed ${seed}, episode ${episode} does, at tick ${steps}`,
          );
        chosen[index] = recording.actions[at] as number;
      }
    },
  };
}

/** Two actions to a byte, the earlier in the low half. */
export function packActions(actions: Uint8Array): Uint8Array {
  const packed = new Uint8Array(Math.ceil(actions.length / 2));
  for (let at = 0; at < actions.length; at++) (packed[at >>> 1] as number) |= (actions[at] as number) << (4 * (at & 1));
  return packed;
}

export function unpackActions(packed: Uint8Array, length: number): Uint8Array {
  const actions = new Uint8Array(length);
  for (let at = 0; at < length; at++) actions[at] = ((packed[at >>> 1] as number) >> (4 * (at & 1))) & 15;
  return actions;
}
