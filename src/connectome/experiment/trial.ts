// One trial of one run, in stretches that each end with a checkpoint.

import * as z from "zod";
import { parse } from "../../config/parsing.js";
import { SalticidError } from "../../errors.js";
import { packed } from "../../spiking/graph.js";
import { Mushroom } from "../../spiking/mushroom.js";
import { Network, type Spikes } from "../../spiking/network.js";
import { alignedCopy, seal, unseal, versionOf } from "../../store/container.js";
import { changeSinceFormat1 } from "./changes.js";
import type { Experiment, Phase } from "./experiment.js";
import { type ExperimentRun, lesionIn } from "./lesions.js";
import type { Digest } from "./tally.js";

/** Version 1 also held counts of spikes, which now come from the spikes' files. Version 3 added `eager`. */
const FORMAT = { kind: "spiking checkpoint", version: 3 };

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
  eager: z.boolean().default(false),
  learned: packed(8),
  /** Of the spikes so far. */
  digest: z.tuple([z.int(), z.int()]),
});

/** The steps from one checkpoint to the next, unless a phase ends first. They are whole windows. */
export function stretchSteps({ learning, checkpointSteps }: Experiment): number {
  const window = learning?.windowSteps ?? 1;
  return Math.ceil(checkpointSteps / window) * window;
}

export class Trial {
  readonly network: Network;
  readonly mushroom: Mushroom | undefined;
  #place = { run: 0, trial: 0, phase: 0 };

  constructor(readonly experiment: Experiment) {
    const { graph, parameters, driven, learning, wiring } = experiment;
    this.network = new Network(graph, parameters, driven, wiring);
    this.mushroom = learning
      ? new Mushroom(this.network, learning.anatomy, learning.windowSteps * parameters.dt_ms)
      : undefined;
  }

  get #phase(): Phase {
    return this.experiment.phases[this.#place.phase] as Phase;
  }

  get #run(): ExperimentRun {
    return this.experiment.runs[this.#place.run] as ExperimentRun;
  }

  get finished(): boolean {
    return this.#place.phase === this.experiment.phases.length - 1 && this.network.step === this.#phase.steps;
  }

  /** Over all the phases so far. */
  get step(): number {
    return this.#phase.start + this.network.step;
  }

  get meanMultiplier(): number | null {
    const multipliers = this.mushroom?.multipliers;
    return multipliers ? multipliers.reduce((sum, value) => sum + value) / multipliers.length : null;
  }

  begin(run: number, trial: number): void {
    this.#enter({ run, trial, phase: 0 });
  }

  /** Plays on to the next checkpoint. Steps are counted across phases, and each batch is overwritten by the next. */
  *playStretch(): Generator<Spikes> {
    const { network } = this;
    if (network.step === this.#phase.steps) {
      this.#place.phase++;
      this.#beginPhase();
    }
    const { start, steps, learn, recruited } = this.#phase;
    const end = Math.min(steps, network.step + stretchSteps(this.experiment));
    const learner = learn ? this.mushroom : undefined;
    for (const teachers = new Set(recruited); network.step < end;) {
      const windowEnd = learner ? network.step + (this.experiment.learning?.windowSteps as number) : end;
      learner?.beginWindow(teachers);
      while (network.step < windowEnd) {
        const spikes = network.advanceTowards(windowEnd);
        for (let at = 0; at < spikes.step.length; at++) (spikes.step[at] as number) += start;
        if (spikes.step.length > 0) yield spikes;
      }
      learner?.learn();
    }
  }

  checkpoint(digest: Digest = [0, 0]): Uint8Array {
    const { graph, hash } = this.experiment;
    const state = { ...this.#place, ...this.network.save(), learned: this.mushroom?.state ?? new Float64Array() };
    return seal(FORMAT, { graph_digest: graph.digest, experiment_hash: hash, ...state, digest });
  }

  /** Gives the digest that the checkpoint was made with. */
  resume(bytes: Uint8Array): Digest {
    const { experiment } = this;
    const { run, trial, phase, ...saved } = parse(checkpointSchema, unseal(FORMAT, bytes));
    const other =
      saved.graph_digest !== experiment.graph.digest
        ? "graph"
        : saved.experiment_hash !== experiment.hash && "experiment";
    if (other) throw new SalticidError("INCOMPATIBLE", `the checkpoint is of another ${other}: their digests differ`);
    const change = versionOf(FORMAT, bytes) === 1 && changeSinceFormat1(experiment, run);
    if (change) throw new SalticidError("INCOMPATIBLE", `the checkpoint is of format 1, and ${change}`);
    this.#enter({ run, trial, phase }, new Float64Array(alignedCopy(saved.learned)));
    this.network.load({ ...saved, neurons: new Float64Array(alignedCopy(saved.neurons)) });
    return saved.digest;
  }

  isAt(run: number, trial: number): boolean {
    return this.#place.run === run && this.#place.trial === trial;
  }

  #enter(place: { run: number; trial: number; phase: number }, learned?: Float64Array): void {
    this.#place = place;
    this.network.lesion(this.#run.lesion);
    this.mushroom?.begin(learned);
    this.#beginPhase();
  }

  #beginPhase(): void {
    const { network } = this;
    if (this.#run.replacements?.size) network.lesionNeurons(lesionIn(this.#run, this.#place.phase));
    network.rest(this.experiment.seed, this.#place.trial, this.#phase.kicks);
    network.drive(this.#phase.drive);
  }
}
