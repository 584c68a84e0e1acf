// What stands behind a `Network`: the part of an experiment that it plays, and its snapshots.

import * as z from "zod";
import { LIMITS } from "../../config/limits.js";
import { expecting, label, parse, section, whole } from "../../config/parsing.js";
import { ConfigError, didYouMean, quote, SalticidError } from "../../errors.js";
import { hashOf } from "../../registry/hash.js";
import { reals } from "../../spiking/graph.js";
import type { Anatomy } from "../../spiking/mushroom.js";
import { learnedWriter } from "../../spiking/node/learned.js";
import type { Parameters } from "../../spiking/parameters.js";
import { Simulation } from "../../spiking/simulation.js";
import { STATE_KEYS } from "../../spiking/state.js";
import { damaged, seal, unseal } from "../../store/container.js";
import { loadExperiment } from "../experiment/load.js";
import type { Phase } from "../experiment/phases.js";
import { type ExperimentRun, lesionIn } from "../experiment/runs.js";
import type { ExperimentConfig } from "../experiment/schema.js";

const FORMAT = { kind: "network snapshot", version: 1 };

export interface NetworkOptions {
  /** By name or position. The usual ones are the intact run, and the first phase. */
  run?: string | number | undefined;
  phase?: string | number | undefined;
  /** Which trial's draws it gets; 0 by default. */
  trial?: number | undefined;
}

const place = z.union([whole(0, LIMITS.conditions), label()], expecting("a name or a position")).optional();
const optionsSchema = section({ run: place, phase: place, trial: whole(0, LIMITS.seed).default(0) });

function positionOf(key: string, among: readonly { name: string }[], wanted: string | number): number {
  const names = among.map(({ name }) => name);
  const position = typeof wanted === "number" ? wanted : names.indexOf(wanted);
  if (among[position]) return position;
  throw new ConfigError(
    [key],
    `expected a name, or a position below ${names.length}, got ${quote(wanted)}; ${didYouMean(String(wanted), names)}`,
  );
}

/** The kernel checks no index, so all are checked here. */
function snapshotSchema(count: number, delay: number) {
  const neuron = z.int().min(0).lt(count);
  const neurons = z.array(neuron);
  const valences = z.array(z.enum(["reward", "punishment"]));
  const hasNeurons = (every: number) => (values: ArrayLike<number>) =>
    Array.from(values).every((value, at) => at % every !== 0 || neuron.safeParse(value).success);
  return z.object({
    ...STATE_KEYS,
    neurons: STATE_KEYS.neurons.refine(hasNeurons(5)),
    volleys: z.array(neurons.max(count)).length(delay + 1),
    pulses: z.array(z.number()).refine(hasNeurons(2)).optional(),
    trial: z.int().min(0),
    learned: reals,
    controls: z.object({
      rates: z.object({ neurons, hertz: z.array(z.number()) }),
      learn: z.boolean(),
      reinforced: valences,
      awaited: valences,
      spiked: neurons,
    }),
  });
}

export class OpenNetwork {
  readonly simulation: Simulation;

  private constructor(
    private readonly run: ExperimentRun,
    private readonly phase: number,
    public trial: number,
    /** Of the experiment, the run and the phase. */
    private readonly hash: string,
    readonly windowSteps: number,
  ) {
    this.simulation = new Simulation(run.model);
    this.#begin(trial, true);
  }

  static async create(source: ExperimentConfig | string, options: NetworkOptions): Promise<OpenNetwork> {
    const wanted = parse(optionsSchema, options);
    const { runs, settings, hash } = await loadExperiment(source, [], { usualSteps: LIMITS.spikingSteps });
    if ("tau_ms" in settings)
      throw new ConfigError(["tau_ms"], "expected the usual model; FlyBrain's simple one cannot be stepped");
    const position = positionOf("run", runs, wanted.run ?? (runs[0] as ExperimentRun).baseline);
    const run = runs[position] as ExperimentRun;
    const phase = positionOf("phase", run.phases, wanted.phase ?? 0);
    const windowSteps =
      run.model.learning?.windowSteps ?? Math.max(1, Math.round(settings.window_ms / run.model.parameters.dt_ms));
    return new OpenNetwork(run, phase, wanted.trial, hashOf([hash, position, phase]), windowSteps);
  }

  get parameters(): Parameters {
    return this.run.model.parameters as Parameters;
  }

  requireLearning(): Anatomy {
    if (this.run.model.learning) return this.run.model.learning.anatomy;
    throw new SalticidError("BAD_ARGUMENT", "this network learns nothing; expected `learning` in its experiment");
  }

  reset(trial: number, forget: boolean): void {
    const { learns } = this.simulation;
    this.#begin(trial, forget);
    this.simulation.learns = learns;
  }

  snapshot(): Uint8Array {
    const { simulation, hash, trial } = this;
    const learned = simulation.mushroom?.state ?? new Float64Array();
    return seal(FORMAT, { hash, trial, ...simulation.simulator.save(), learned, controls: simulation.saveControls() });
  }

  restore(bytes: Uint8Array): void {
    const { simulation, parameters } = this;
    const body = unseal(FORMAT, bytes);
    if (parse(z.object({ hash: z.string() }), body).hash !== this.hash)
      throw new SalticidError("INCOMPATIBLE", "the snapshot is of another experiment, run or phase than this network");
    const schema = snapshotSchema(
      simulation.model.graph.ids.length,
      Math.round(parameters.delay_ms / parameters.dt_ms),
    );
    const { data: saved } = schema.safeParse(body);
    if (saved?.learned.length !== (simulation.mushroom?.state.length ?? 0))
      throw damaged(FORMAT, "it does not fit this network");
    this.#begin(saved.trial, true, saved.learned);
    simulation.load(saved, saved.controls);
  }

  async saveLearning(path: string): Promise<void> {
    const anatomy = this.requireLearning();
    if (this.run.changed !== undefined)
      throw new SalticidError(
        "BAD_ARGUMENT",
        "expected a run on the real connectome, since what is learned is tied to its graph",
      );
    await learnedWriter(path)(this.run.model.graph, anatomy, this.simulation.mushroom?.state as Float64Array);
  }

  #begin(trial: number, isNewborn: boolean, learned?: Float64Array): void {
    const { simulation, run, phase } = this;
    this.trial = trial;
    if (isNewborn) simulation.lesion(lesionIn(run, phase), learned);
    simulation.begin(run.phases[phase] as Phase, run.seed, trial);
  }
}
