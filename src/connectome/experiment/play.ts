// Plays every trial of every run of an experiment.

import { provenance } from "../../engine/node/provenance.js";
import { runTasks } from "../../jobs/threads.js";
import { availableCores } from "../../system/cores.js";
import type { Experiment } from "./experiment.js";
import { partName, type TrialPlace, trialsOf } from "./layout.js";
import { checkSpikesInMemory, listingOf } from "./listing.js";
import { sharedAmong } from "./sharing.js";
import { designOf, type ExperimentResult, factsOf, originOf, Summariser } from "./summary.js";
import type { Filing, TrialResult, TrialTask } from "./trial-task.js";

export interface PlayOptions {
  /** Whether each run of the result has its `spikes` and `final` voltages. */
  spikes?: boolean | undefined;
  threads?: number | undefined;
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: { trials: number; totalTrials: number }) => void) | undefined;
}

/** Less work than this, in steps of a thousand neurons, is done before a thread could start. */
const WORTH_A_THREAD = 1e6;

/** `summary` is what a folder keeps of `result`. */
export async function playTrials(
  experiment: Experiment,
  options: PlayOptions,
  filingOf?: (place: TrialPlace) => Filing,
) {
  const { spikes: detailed = false, signal, threads = availableCores() } = options;
  const { graph, runs, trials, parameters } = experiment;
  const facts = factsOf(experiment);
  const totalTrials = trials * runs.length;
  function* tasks(): Generator<TrialTask> {
    for (const place of trialsOf(experiment)) yield { ...place, filing: filingOf?.(place), detailed };
  }
  const isSmall = (totalTrials * facts.steps * Math.max(1000, graph.ids.length)) / 1000 < WORTH_A_THREAD;
  const workers = isSmall || Math.min(threads, totalTrials) === 1 ? 0 : Math.min(threads, totalTrials);
  const setting = workers > 0 ? sharedAmong(workers, experiment) : experiment;
  const work = { runner: new URL("./trial-task.js", import.meta.url), setting };
  const summariser = new Summariser(designOf(experiment));
  const details = runs.map((): TrialResult[] => []);
  const parts: string[] = [];
  let [done, steps, seconds, listed] = [0, 0, 0, 0];
  for await (const trial of runTasks<TrialTask, TrialResult>(work, tasks(), { workers, signal })) {
    summariser.add(trial.run, trial);
    for (const from of trial.parts) parts.push(partName(trial, from));
    steps += trial.steps;
    seconds += trial.seconds;
    listed += trial.spikes?.step.length ?? 0;
    checkSpikesInMemory(listed);
    if (detailed) details[trial.run]?.push(trial);
    options.onProgress?.({ trials: ++done, totalTrials });
  }
  const { digest, runs: results } = summariser.results();
  const summary: ExperimentResult = {
    ...facts,
    digest,
    provenance: { ...provenance(), ...originOf(experiment) },
    runs: results,
  };
  const result: ExperimentResult = {
    ...summary,
    runs: results.map((run, at) => ({ ...run, ...(detailed && listingOf(experiment, details[at] ?? [])) })),
    seconds_per_simulated_second: steps > 0 ? seconds / ((steps * parameters.dt_ms) / 1000) : null,
  };
  return { result, summary, totals: summariser.totals, parts: parts.sort(), threads: Math.max(1, workers) };
}
