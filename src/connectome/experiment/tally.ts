// What the spikes of one trial add up to. It is the same whether they were just played, or read back from files.

import { isAmong } from "../../spiking/graph.js";
import type { Spikes } from "../../spiking/spikes.js";

/** Two 32-bit halves. */
export type Digest = [number, number];

export interface Outcome {
  /** For each phase, pairs of a neuron and its count of spikes, for those that have any. */
  counts: Int32Array[];
  /** Of every spike, in order. */
  digest: string;
  /** Of the plastic edges, at the end. */
  mean_multiplier: number | null;
}

export const formatDigest = (digest: Digest) =>
  digest.map((half) => (half >>> 0).toString(16).padStart(8, "0")).join("");

/** From one phase's pairs: the spikes of the whole readout, and then of each of its populations. */
export function spikesAmong(
  pairs: Int32Array,
  readout: Int32Array,
  populations: readonly { neurons: Int32Array }[],
): number[] {
  return [readout, ...populations.map(({ neurons }) => neurons)].map((members) => {
    let spikes = 0;
    for (let at = 0; at < pairs.length; at += 2)
      if (isAmong(members, pairs[at] as number)) spikes += pairs[at + 1] as number;
    return spikes;
  });
}

export class Tally {
  digest: Digest = [0, 0];
  #pairs: Int32Array[] = [];
  /** Of the phase under way. */
  readonly #counts: Int32Array;
  #active: number[] = [];

  constructor(
    neurons: number,
    private readonly phases: readonly { start: number }[],
  ) {
    this.#counts = new Int32Array(neurons);
  }

  /** The spikes all lie in one phase, and follow those already added. */
  add({ step, neuron }: Spikes): void {
    while ((step[0] ?? -1) >= (this.phases[this.#pairs.length + 1]?.start ?? Number.POSITIVE_INFINITY))
      this.#endPhase();
    let [first, second] = this.digest;
    for (let at = 0; at < step.length; at++) {
      const index = neuron[at] as number;
      if ((this.#counts[index] as number)++ === 0) this.#active.push(index);
      first = (Math.imul((first ^ (first >>> 15)) + index + 1, 0x9e3779b1) + (step[at] as number)) | 0;
      second = Math.imul((second ^ (second >>> 13)) + (step[at] as number) + 1, 0x85ebca6b) ^ first;
    }
    this.digest = [first, second];
  }

  /** It is then ready for another trial. */
  finish(mean_multiplier: number | null): Outcome {
    while (this.#pairs.length < this.phases.length) this.#endPhase();
    const outcome = { counts: this.#pairs, digest: formatDigest(this.digest), mean_multiplier };
    [this.#pairs, this.digest] = [[], [0, 0]];
    return outcome;
  }

  #endPhase(): void {
    const pairs = new Int32Array(2 * this.#active.length);
    for (const [at, neuron] of this.#active.entries()) {
      pairs[2 * at] = neuron;
      pairs[2 * at + 1] = this.#counts[neuron] as number;
      this.#counts[neuron] = 0;
    }
    this.#pairs.push(pairs);
    this.#active = [];
  }
}
