// Plays every trial of every run of an experiment, and compares each run with the intact one.

import { loadConfig } from "../../config/node/load.js";
import { type Change, withChanges } from "../../config/overrides.js";
import { flag, parse, section } from "../../config/parsing.js";
import { availableCores } from "../../engine/node/cores.js";
import { runTasks } from "../../engine/node/pool.js";
import { provenance } from "../../engine/node/provenance.js";
import { hashOf } from "../../registry/hash.js";
import { momentsOf } from "../../stats/moments.js";
import { studentInterval } from "../../stats/statistics.js";
import { folderSchema, RUN_OPTIONS } from "../../sweep/sweep.js";
import { type Experiment, resolveExperiment } from "./experiment.js";
import type { ExperimentConfig } from "./schema.js";
import type { TrialResult, TrialTask } from "./trial-task.js";

export interface ExperimentOptions {
  /** A folder for the results. If it holds part of this experiment, the rest is added. */
  out?: string | undefined;
  /** Whether each run of the result has its `spikes` and `final` voltages. */
  spikes?: boolean | undefined;
  threads?: number | undefined;
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: { trials: number; totalTrials: number }) => void) | undefined;
}

/** Over trials, with Student's 95% interval if there are several. */
export interface OverTrials {
  mean: number;
  low: number | null;
  high: number | null;
}

export interface RunResult {
  name: string;
  /** For a control, the run whose lesion it was matched to. */
  matches: string | null;
  lesioned: { silenced: number; ablated: number; edges: number };
  spike_count: OverTrials;
  /** Over all trials. */
  active_neurons: number;
  readout_spikes: OverTrials;
  /** The intact run's readout spikes less this one's, in the same trial. */
  lesion_effect: number;
  lesion_effect_interval: [number, number] | null;
  phases: { name: string; readout_spikes: OverTrials }[];
  mean_multiplier: OverTrials | null;
  /** Of each trial's spikes. */
  digests: string[];
  /** `neuron` is an index, by ascending id; `id` comes with a snapshot, and `trial` with several. */
  spikes?: { step: number[]; neuron: number[]; id?: string[]; trial?: number[] };
  /** Of the last trial. */
  final?: TrialResult["final"];
}

export interface ExperimentResult {
  title: string;
  neurons: number;
  edges: number;
  readout_neurons: number;
  trials: number;
  steps: number;
  simulated_seconds: number;
  digest: string;
  provenance: ReturnType<typeof provenance> & {
    graph: object;
    graph_digest: string;
    config_hash: string;
    seed: number;
  };
  runs: RunResult[];
  /** Stepping alone, summed over threads; null if nothing was left to play. */
  seconds_per_simulated_second?: number | null;
}

/** Less work than this, in steps of a thousand neurons, is done before a thread could start. */
const WORTH_A_THREAD = 1e6;

function overTrials(values: readonly number[]): OverTrials {
  const moments = momentsOf(Float64Array.from(values));
  const [low, high] = studentInterval(moments);
  return { mean: moments.mean, low: Number.isNaN(low) ? null : low, high: Number.isNaN(high) ? null : high };
}

type Kept = Omit<TrialResult, "counts"> & { total: number };

function summarise({ runs, intact, phases }: Experiment, trials: Kept[][], totals: Map<number, number>[]): RunResult[] {
  const readoutsOf = (run: number) =>
    (trials[run] ?? []).map(({ readouts }) => readouts.reduce((sum, count) => sum + count));
  const unharmed = readoutsOf(intact);
  return runs.map(({ name, matches, lesion }, run) => {
    const own = trials[run] ?? [];
    const effect = overTrials(readoutsOf(run).map((count, trial) => (unharmed[trial] as number) - count));
    const multipliers = own.flatMap(({ mean_multiplier }) => mean_multiplier ?? []);
    return {
      name,
      matches,
      lesioned: { silenced: lesion.silence.length, ablated: lesion.ablate.length, edges: lesion.edges.length },
      spike_count: overTrials(own.map(({ total }) => total)),
      active_neurons: totals[run]?.size ?? 0,
      readout_spikes: overTrials(readoutsOf(run)),
      lesion_effect: effect.mean,
      lesion_effect_interval: effect.low === null ? null : [effect.low, effect.high as number],
      phases: phases.map(({ name }, at) => ({
        name,
        readout_spikes: overTrials(own.map(({ readouts }) => readouts[at] as number)),
      })),
      mean_multiplier: multipliers.length > 0 ? overTrials(multipliers) : null,
      digests: own.map(({ digest }) => digest),
    };
  });
}

function detailsOf({ graph, config }: Experiment, own: Kept[]): Pick<RunResult, "spikes" | "final"> {
  const column = (key: "step" | "neuron") => own.flatMap(({ spikes }) => [...(spikes?.[key] ?? [])]);
  const neuron = column("neuron");
  const id = config.snapshot !== undefined && { id: neuron.map((index) => String(graph.ids[index])) };
  const trial = own.length > 1 && { trial: own.flatMap(({ trial, total }) => Array<number>(total).fill(trial)) };
  return { spikes: { step: column("step"), neuron, ...id, ...trial }, final: own.at(-1)?.final };
}

export async function playExperiment(experiment: Experiment, options: ExperimentOptions): Promise<ExperimentResult> {
  const schema = section({ ...RUN_OPTIONS, out: folderSchema.optional(), spikes: flag().default(false) });
  const { out, spikes, signal, threads = availableCores() } = parse(schema, options);
  const { title, graph, runs, trials, phases, parameters, readout, hash, seed } = experiment;
  const steps = phases.reduce((sum, phase) => sum + phase.steps, 0);
  const secondsIn = (count: number) => (count * parameters.dt_ms) / 1000;
  const totalTrials = trials * runs.length;
  const folder = out === undefined ? undefined : await (await import("./folder.js")).claimResults(out, experiment);
  try {
    if (folder?.finished && !spikes) return { ...folder.finished, seconds_per_simulated_second: null };
    const writeTo = folder?.finished ? undefined : out;
    function* tasks(): Generator<TrialTask> {
      for (let trial = 0; trial < trials; trial++)
        for (const run of runs.keys()) yield { run, trial, out: writeTo, detailed: spikes };
    }
    const isSmall = (totalTrials * steps * Math.max(1000, graph.ids.length)) / 1000 < WORTH_A_THREAD;
    const workers = isSmall || Math.min(threads, totalTrials) === 1 ? 0 : Math.min(threads, totalTrials);
    const work = { runner: new URL("./trial-task.js", import.meta.url), setting: experiment };
    const [kept, totals] = [runs.map((): Kept[] => []), runs.map(() => new Map<number, number>())];
    let done = 0;
    for await (const { counts, ...result } of runTasks<TrialTask, TrialResult>(work, tasks(), { workers, signal })) {
      const own = totals[result.run] as Map<number, number>;
      let total = 0;
      for (let at = 0; at < counts.length; at += 2) {
        own.set(counts[at] as number, (own.get(counts[at] as number) ?? 0) + (counts[at + 1] as number));
        total += counts[at + 1] as number;
      }
      kept[result.run]?.push({ ...result, total });
      options.onProgress?.({ trials: ++done, totalTrials });
    }
    const results = summarise(experiment, kept, totals);
    const result: ExperimentResult = {
      title,
      neurons: graph.ids.length,
      edges: graph.targets.length,
      readout_neurons: readout.length,
      trials,
      steps,
      simulated_seconds: secondsIn(steps),
      digest: hashOf(results.map(({ digests }) => digests)).slice(0, 32),
      provenance: { ...provenance(), graph: graph.provenance, graph_digest: graph.digest, config_hash: hash, seed },
      runs: results,
    };
    if (writeTo) await folder?.finish(result, totals, Math.max(1, workers));
    const spent = (key: "steps" | "seconds") => kept.flat().reduce((sum, trial) => sum + trial[key], 0);
    return {
      ...result,
      runs: results.map((run, at) => ({ ...run, ...(spikes && detailsOf(experiment, kept[at] ?? [])) })),
      seconds_per_simulated_second: spent("steps") > 0 ? spent("seconds") / secondsIn(spent("steps")) : null,
    };
  } finally {
    folder?.release();
  }
}

/** `source` may be the path of a YAML or JSON file, gzipped or not. */
export async function runExperiment(
  source: ExperimentConfig | string,
  options: ExperimentOptions = {},
  flags: readonly Change[] = [],
): Promise<ExperimentResult> {
  const experiment = await loadConfig(source, flags, (config, folder, changes) =>
    resolveExperiment(withChanges(config, changes), folder),
  );
  return playExperiment(experiment, options);
}
