// One trial of one run, in stretches that each end with a checkpoint.

import * as z from "zod";
import { parse } from "../../config/parsing.js";
import { SalticidError } from "../../errors.js";
import { seal, unseal } from "../../store/container.js";
import { alignedCopy, packed } from "../graph.js";
import { Mushroom } from "../mushroom.js";
import { Network, type Spikes } from "../network.js";
import type { Experiment, Phase } from "./experiment.js";
import type { Run } from "./lesions.js";

const FORMAT = { kind: "spiking checkpoint", version: 1 };

const checkpointSchema = z.object({
  graph_digest: z.string(),
  /** Covers the parameters, the drive, the seed and the lesions. Draws are hashes, and have no other state. */
  experiment_hash: z.string(),
  run: z.int(),
  trial: z.int(),
  phase: z.int(),
  step: z.int(),
  neurons: packed(40),
  volleys: z.array(z.array(z.int())),
  learned: packed(8),
  /** Pairs of a neuron and its count. */
  counts: packed(8),
  readouts: z.array(z.int()),
  digest: z.tuple([z.int(), z.int()]),
});

export interface Outcome {
  /** Pairs of a neuron and its count of spikes, for those that have any. */
  counts: Int32Array;
  /** The readout's spikes in each phase. */
  readouts: number[];
  /** Of every spike, in order. */
  digest: string;
  /** Of the plastic edges, at the end. */
  mean_multiplier: number | null;
}

export class Trial {
  readonly network: Network;
  readonly mushroom: Mushroom | undefined;
  #place = { run: 0, trial: 0, phase: 0 };
  #readouts: number[] = [];
  #digest: [number, number] = [0, 0];
  readonly #isReadout: Uint8Array;

  constructor(readonly experiment: Experiment) {
    const { graph, parameters, driven, learning, readout } = experiment;
    this.network = new Network(graph, parameters, driven);
    this.mushroom = learning
      ? new Mushroom(this.network, learning.anatomy, learning.windowSteps * parameters.dt_ms)
      : undefined;
    this.#isReadout = new Uint8Array(graph.ids.length);
    for (const neuron of readout) this.#isReadout[neuron] = 1;
  }

  get #phase(): Phase {
    return this.experiment.phases[this.#place.phase] as Phase;
  }

  get finished(): boolean {
    return this.#place.phase === this.experiment.phases.length - 1 && this.network.step === this.#phase.steps;
  }

  /** Over all the phases so far. */
  get step(): number {
    return this.experiment.phases
      .slice(0, this.#place.phase)
      .reduce((sum, { steps }) => sum + steps, this.network.step);
  }

  begin(run: number, trial: number): void {
    this.network.lesion((this.experiment.runs[run] as Run).lesion);
    this.network.counts.fill(0);
    this.mushroom?.begin();
    this.#place = { run, trial, phase: 0 };
    this.#readouts = this.experiment.phases.map(() => 0);
    this.#digest = [0, 0];
    this.#beginPhase();
  }

  /** Plays on to the next checkpoint. Steps are counted across phases, and the lists given are overwritten afterwards. */
  playStretch(onSpikes?: (spikes: Spikes) => void): void {
    const { network, mushroom } = this;
    if (network.step === this.#phase.steps) {
      this.#place.phase++;
      this.#beginPhase();
    }
    const { steps, learn, recruited } = this.#phase;
    const offset = this.step - network.step;
    const window = this.experiment.learning?.windowSteps ?? 1;
    const end = Math.min(steps, network.step + Math.ceil(this.experiment.checkpointSteps / window) * window);
    const playTo = (step: number) =>
      network.advance(step, (spikes) => {
        this.#note(spikes, offset);
        onSpikes?.(spikes);
      });
    if (!mushroom || !learn) playTo(end);
    else
      for (const teachers = new Set(recruited); network.step < end; )
        mushroom.window(teachers, () => playTo(network.step + window));
  }

  outcome(): Outcome {
    const { counts } = this.network;
    const pairs: number[] = [];
    for (let neuron = 0; neuron < counts.length; neuron++)
      if (counts[neuron]) pairs.push(neuron, counts[neuron] as number);
    const multipliers = this.mushroom?.multipliers;
    return {
      counts: Int32Array.from(pairs),
      readouts: this.#readouts,
      digest: this.#digest.map((half) => (half >>> 0).toString(16).padStart(8, "0")).join(""),
      mean_multiplier: multipliers ? multipliers.reduce((sum, value) => sum + value) / multipliers.length : null,
    };
  }

  checkpoint(): Uint8Array {
    const { graph, hash } = this.experiment;
    const tallies = { counts: this.outcome().counts, readouts: this.#readouts, digest: this.#digest };
    const learned = this.mushroom?.state ?? new Float64Array();
    return seal(FORMAT, {
      graph_digest: graph.digest,
      experiment_hash: hash,
      ...this.#place,
      ...this.network.save(),
      learned,
      ...tallies,
    });
  }

  resume(bytes: Uint8Array): void {
    const { network, experiment } = this;
    const saved = parse(checkpointSchema, unseal(FORMAT, bytes));
    const other =
      saved.graph_digest !== experiment.graph.digest
        ? "graph"
        : saved.experiment_hash !== experiment.hash && "experiment";
    if (other) throw new SalticidError("INCOMPATIBLE", `the checkpoint is of another ${other}: their digests differ`);
    network.lesion((experiment.runs[saved.run] as Run).lesion);
    this.mushroom?.begin(new Float64Array(alignedCopy(saved.learned)));
    this.#place = { run: saved.run, trial: saved.trial, phase: saved.phase };
    this.#beginPhase();
    network.load({ ...saved, neurons: new Float64Array(alignedCopy(saved.neurons)) });
    const pairs = new Int32Array(alignedCopy(saved.counts));
    network.counts.fill(0);
    for (let at = 0; at < pairs.length; at += 2) network.counts[pairs[at] as number] = pairs[at + 1] as number;
    [this.#readouts, this.#digest] = [saved.readouts, saved.digest];
  }

  #beginPhase(): void {
    this.network.rest(this.experiment.seed, this.#place.trial, this.#phase.kicks);
    for (const { neurons, hertz } of this.#phase.drive) this.network.drive(neurons, hertz);
  }

  #note({ step, neuron }: Spikes, offset: number): void {
    let [first, second] = this.#digest;
    let readout = 0;
    for (let at = 0; at < step.length; at++) {
      (step[at] as number) += offset;
      readout += this.#isReadout[neuron[at] as number] as number;
      first = (Math.imul((first ^ (first >>> 15)) + (neuron[at] as number) + 1, 0x9e3779b1) + (step[at] as number)) | 0;
      second = Math.imul((second ^ (second >>> 13)) + (step[at] as number) + 1, 0x85ebca6b) ^ first;
    }
    this.#digest = [first, second];
    (this.#readouts[this.#place.phase] as number) += readout;
  }
}
