// A hash of a set of results that does not depend on their order: the sum of a 128-bit hash of
// each row. It catches differences, and is no defence against forgery; `verify` reruns for that.

import { columnsOf, type Rows } from "../rollout/rows.js";
import type { Plan } from "./plan/plan.js";

export type Digest = bigint;

const LANE_KEYS = [0x9e3779b1, 0x85ebca77, 0xc2b2ae3d, 0x27d4eb2f];

/** One-to-one in each argument, so a changed word always changes the state. */
function absorb(state: number, word: number, key: number): number {
  let mixed = Math.imul(state ^ word, key);
  mixed = Math.imul(mixed ^ (mixed >>> 15), 0x2c1b3c6d);
  return mixed ^ (mixed >>> 13);
}

function absorbColumn(states: Int32Array, words: Int32Array, key: number): void {
  const width = words.length / states.length;
  for (let part = 0; part < width; part++) {
    for (let row = 0; row < states.length; row++)
      states[row] = absorb(states[row] as number, words[row * width + part] as number, key);
  }
}

export function digestOf(rows: Rows, { conditions, measures }: Pick<Plan, "conditions" | "measures">): Digest {
  // NaN has many patterns of bits, and no measure is infinite.
  const columns = [...columnsOf(rows, measures)].map(([name, values]) =>
    Object.hasOwn(rows.own, name)
      ? values.map((value) => (Number.isNaN(value) ? Number.POSITIVE_INFINITY : value))
      : values,
  );
  const states = new Int32Array(rows.seed.length);
  const episodes = states.length / conditions.length;
  return LANE_KEYS.reduce((digest, key) => {
    conditions.forEach(({ name }, index) => {
      let state = key;
      for (let at = 0; at < name.length; at++) state = absorb(state, name.charCodeAt(at), key);
      states.fill(state, index * episodes, (index + 1) * episodes);
    });
    for (const { buffer, byteOffset, byteLength } of columns)
      absorbColumn(states, new Int32Array(buffer, byteOffset, byteLength / 4), key);
    let sum = 0n;
    // Doubles add whole numbers exactly, up to 2⁵³.
    for (let first = 0; first < states.length; first += 2 ** 20) {
      sum += BigInt(states.subarray(first, first + 2 ** 20).reduce((total, state) => total + (state >>> 0), 0));
    }
    return addDigests(digest << 32n, sum);
  }, 0n);
}

export const addDigests = (a: Digest, b: Digest): Digest => BigInt.asUintN(128, a + b);

export const formatDigest = (digest: Digest): string => digest.toString(16).padStart(32, "0");
