// Plays an experiment: every trial of every run, and then the probes and traces that build on those.

import { collectGarbage } from "../../engine/node/garbage.js";
import { provenance } from "../../engine/node/provenance.js";
import type { QueueOptions } from "../../jobs/options.js";
import { runTasks } from "../../jobs/threads.js";
import { releaseRegions } from "../../spiking/wiring.js";
import { sum } from "../../stats/moments.js";
import type { Shard } from "../../sweep/spans.js";
import { availableCores } from "../../system/cores.js";
import { nullDistributionOf, type Played, rankScreen } from "../screen/findings.js";
import { playProbes } from "../screen/play.js";
import { Activity, hasProbes, type Probe, probesOf } from "../screen/probes.js";
import type { ProbeStore } from "../screen/store.js";
import { designOf, factsOf, originOf } from "./design.js";
import type { Experiment } from "./experiment.js";
import { partName, type TrialPlace, trialsOf } from "./layout.js";
import { checkSpikesInMemory, listingOf } from "./listing.js";
import { stepsOf } from "./phases.js";
import type { ExperimentResult, RunResult } from "./result.js";
import type { ExperimentRun } from "./runs.js";
import { sharedAmong } from "./sharing.js";
import { Summariser } from "./summary.js";
import { traceRun } from "./trace.js";
import { Trial } from "./trial.js";
import type { Filing, TrialResult, TrialTask } from "./trial-task.js";

export interface PlayOptions extends QueueOptions {
  /** Whether each run of the result has its `spikes` and `final` voltages. */
  spikes?: boolean | undefined;
  threads?: number | undefined;
  /** The total grows once the runs are played, and it is known which trials a screen must play again. */
  onProgress?: ((progress: { trials: number; totalTrials: number; resuming?: boolean }) => void) | undefined;
}

/** What a folder, or a check of one, adds. */
export interface Keeping {
  shard?: Shard | undefined;
  filingOf?: ((place: TrialPlace) => Filing) | undefined;
  store?: ProbeStore | undefined;
  skipsProbes?: boolean;
}

/** Less work than this, in steps of a thousand neurons, is done before a thread could start. */
const WORTH_A_THREAD = 1e6;

const LARGE_GRAPH_EDGES = 2 ** 21;

const workIn = ({ phases, model }: ExperimentRun) => (stepsOf(phases) * Math.max(1000, model.graph.ids.length)) / 1000;

function workersFor(work: number, tasks: number, { threads = availableCores() }: PlayOptions): number {
  return work < WORTH_A_THREAD || Math.min(threads, tasks) <= 1 ? 0 : Math.min(threads, tasks);
}

/** One copy of the edges serves all threads, and every network that one thread builds in turn. */
export function prepare(experiment: Experiment, options: PlayOptions): Experiment {
  const { runs, trials, trace, shared } = experiment;
  const hasStages = hasProbes(experiment) || trace;
  const workers = workersFor(
    hasStages ? WORTH_A_THREAD : trials * sum(runs.map(workIn)),
    hasStages ? Number.POSITIVE_INFINITY : trials * runs.length,
    options,
  );
  const isAlone = workers === 0 && !hasStages && runs.every(({ model }) => model === runs[0]?.model);
  return shared || isAlone ? experiment : sharedAmong(Math.max(1, workers), experiment);
}

async function playRuns(experiment: Experiment, options: PlayOptions, { filingOf }: Keeping) {
  const { spikes: detailed = false, signal } = options;
  const { runs, trials } = experiment;
  const totalTrials = trials * runs.length;
  const tasks = trialsOf(experiment).map((place): TrialTask => ({ ...place, filing: filingOf?.(place), detailed }));
  const workers = workersFor(trials * sum(runs.map(workIn)), totalTrials, options);
  const work = { runner: new URL("./trial-task.js", import.meta.url), setting: experiment };
  const [summariser, activity] = [new Summariser(designOf(experiment)), new Activity(experiment)];
  const details = runs.map((): TrialResult[] => []);
  const parts: string[] = [];
  let [done, simulated, seconds, listed] = [0, 0, 0, 0];
  for await (const trial of runTasks<TrialTask, TrialResult>(work, tasks, { workers, signal })) {
    summariser.add(trial.run, trial);
    activity.add(trial.run, trial.trial, trial);
    for (const from of trial.parts) parts.push(partName(trial, from));
    simulated += (trial.steps * (runs[trial.run] as ExperimentRun).model.parameters.dt_ms) / 1000;
    seconds += trial.seconds;
    listed += trial.spikes?.step.length ?? 0;
    checkSpikesInMemory(listed);
    if (detailed) details[trial.run]?.push(trial);
    options.onProgress?.({ trials: ++done, totalTrials });
  }
  const pace = simulated > 0 ? seconds / simulated : null;
  return { summariser, activity, details, parts: parts.sort(), pace, workers };
}

function playAllProbes(experiment: Experiment, probes: Probe[], options: PlayOptions, { shard, store }: Keeping) {
  const work = sum(probes.map(({ run, trials }) => trials.length * workIn(experiment.runs[run] as ExperimentRun)));
  const earlier = experiment.trials * experiment.runs.length;
  let trials = earlier;
  const onTrials = (count: number, total: number, wasPlayed: boolean) => {
    trials += count;
    options.onProgress?.({ trials, totalTrials: earlier + total, resuming: !wasPlayed });
  };
  return playProbes(experiment, probes, {
    ...options,
    workers: workersFor(work, probes.length, options),
    shard,
    store,
    onTrials,
  });
}

/** Adds what the probes show to the runs' own results. */
export function summarise(experiment: Experiment, summariser: Summariser, played: Played[], shard?: Shard) {
  const { digest, runs } = summariser.results();
  const { screen } = experiment;
  const controls = Map.groupBy(played, (probe) => probe.controls);
  const withControls = (result: RunResult, at: number): RunResult => {
    const run = experiment.runs[at] as ExperimentRun;
    if (run.draws === 0 || shard) return result;
    return {
      ...result,
      null_distribution: nullDistributionOf(run, controls.get(at) ?? [], result.lesion_effect, summariser),
    };
  };
  return {
    ...factsOf(experiment),
    digest,
    provenance: { ...provenance(), ...originOf(experiment) },
    runs: runs.map(withControls),
    ...(screen && {
      screened: {
        action: screen.action,
        by: screen.by,
        phase: screen.phase ?? null,
        shard: shard ? `${shard.index}/${shard.count}` : null,
      },
      screen: rankScreen(experiment, played, summariser, !shard),
    }),
  } satisfies ExperimentResult;
}

export function tracesOf(experiment: Experiment) {
  const player = new Trial(experiment);
  return experiment.trace?.map((_, run) => traceRun(player, run));
}

/** `summary` is what a folder keeps of `result`. */
export async function playExperiment(given: Experiment, options: PlayOptions, keeping: Keeping = {}) {
  const experiment = prepare(given, options);
  // A large graph leaves copies behind as it is read and written, and V8 would keep them while the threads start.
  if (experiment.graph.targets.length > LARGE_GRAPH_EDGES) collectGarbage();
  releaseRegions(experiment.shared);
  const { summariser, activity, details, parts, pace, workers } = await playRuns(experiment, options, keeping);
  releaseRegions(experiment.shared);
  const probes = keeping.skipsProbes ? [] : probesOf(experiment, activity);
  const played = await playAllProbes(experiment, probes, options, keeping);
  releaseRegions(experiment.shared);
  const traces = tracesOf(experiment);

  const summary: ExperimentResult = summarise(experiment, summariser, played, keeping.shard);
  const result: ExperimentResult = {
    ...summary,
    runs: summary.runs.map((run, at) => ({
      ...run,
      ...(options.spikes && listingOf(experiment, at, details[at] ?? [])),
    })),
    seconds_per_simulated_second: pace,
  };
  return { result, summary, summariser, activity, played, traces, parts, threads: Math.max(1, workers) };
}

/** With no probes and no traces, for a check of what a folder says of its runs. */
export const playRunsAlone = (experiment: Experiment, options: PlayOptions) =>
  playExperiment({ ...experiment, trace: undefined }, options, { skipsProbes: true });
