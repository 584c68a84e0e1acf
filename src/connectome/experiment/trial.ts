// One trial of one run, in stretches that each end with a checkpoint.

import * as z from "zod";
import { parse } from "../../config/parsing.js";
import { SalticidError } from "../../errors.js";
import { reals } from "../../spiking/graph.js";
import { type Model, Simulation } from "../../spiking/simulation.js";
import type { Simulator } from "../../spiking/simulator.js";
import type { Spikes } from "../../spiking/spikes.js";
import { STATE_KEYS } from "../../spiking/state.js";
import { heapsIn } from "../../spiking/wiring.js";
import { meanOf } from "../../stats/moments.js";
import { seal, unseal, versionOf } from "../../store/container.js";
import { changeSinceFormat1 } from "./changes.js";
import type { Experiment } from "./experiment.js";
import type { Phase } from "./phases.js";
import { type ExperimentRun, lesionIn } from "./runs.js";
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
  ...STATE_KEYS,
  learned: reals,
  /** Of the spikes so far. */
  digest: z.tuple([z.int(), z.int()]),
});

/** The steps from one checkpoint to the next, unless a phase ends first. They are whole windows. */
export function stretchSteps({ checkpointSteps }: Experiment, { learning }: Model): number {
  const window = learning?.windowSteps ?? 1;
  return Math.ceil(checkpointSteps / window) * window;
}

export class Trial {
  readonly #heapFor: ReturnType<typeof heapsIn>;
  #simulation!: Simulation;
  #run!: ExperimentRun;
  #place = { run: 0, trial: 0, phase: 0 };

  constructor(readonly experiment: Experiment) {
    this.#heapFor = heapsIn(experiment.shared);
  }

  get simulator(): Simulator {
    return this.#simulation.simulator;
  }

  get mushroom() {
    return this.#simulation.mushroom;
  }

  get #phase(): Phase {
    return this.#run.phases[this.#place.phase] as Phase;
  }

  get finished(): boolean {
    return this.#place.phase === this.#run.phases.length - 1 && this.simulator.step === this.#phase.steps;
  }

  /** Over all the phases so far. */
  get step(): number {
    return this.#phase.start + this.simulator.step;
  }

  get meanMultiplier(): number | null {
    return this.mushroom ? meanOf(this.mushroom.multipliers) : null;
  }

  /** A screen plays a run with `changes` of its own. */
  begin(run: number, trial: number, changes?: Partial<ExperimentRun>): void {
    this.#enter({ run, trial, phase: 0 }, undefined, changes);
  }

  /** Plays on to the next checkpoint. Steps are counted across phases, and each batch is overwritten by the next. */
  *playStretch(most = stretchSteps(this.experiment, this.#run.model)): Generator<Spikes> {
    const { simulator } = this;
    if (simulator.step === this.#phase.steps) {
      this.#place.phase++;
      this.#beginPhase();
    }
    const { start, steps } = this.#phase;
    for (const spikes of this.#simulation.play(Math.min(steps, simulator.step + most))) {
      if (start > 0) for (let at = 0; at < spikes.step.length; at++) (spikes.step[at] as number) += start;
      yield spikes;
    }
  }

  checkpoint(digest: Digest = [0, 0]): Uint8Array {
    const { graph, hash } = this.experiment;
    const state = { ...this.#place, ...this.simulator.save(), learned: this.mushroom?.state ?? new Float64Array() };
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
    this.#enter({ run, trial, phase }, saved.learned);
    this.#simulation.load(saved);
    return saved.digest;
  }

  isAt(run: number, trial: number): boolean {
    return this.#place.run === run && this.#place.trial === trial;
  }

  #enter(
    place: { run: number; trial: number; phase: number },
    learned?: Float64Array,
    changes?: Partial<ExperimentRun>,
  ): void {
    this.#place = place;
    this.#run = { ...(this.experiment.runs[place.run] as ExperimentRun), ...changes };
    const { model, lesion } = this.#run;
    if (this.#simulation?.model !== model) this.#simulation = new Simulation(model, this.#heapFor(model.graph));
    this.#simulation.lesion(lesion, learned);
    this.#beginPhase();
  }

  #beginPhase(): void {
    if (this.#run.replacements?.size) this.simulator.lesionNeurons(lesionIn(this.#run, this.#place.phase));
    this.#simulation.begin(this.#phase, this.#run.seed, this.#place.trial);
  }
}
