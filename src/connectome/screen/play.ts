// Plays the probes of an experiment that are not yet known: here, on threads or on a queue.

import { runJobs } from "../../jobs/jobs.js";
import type { QueueOptions } from "../../jobs/options.js";
import type { Shard } from "../../sweep/spans.js";
import type { Experiment } from "../experiment/experiment.js";
import type { Played } from "./findings.js";
import probeRunner from "./probe-task.js";
import type { Probe, ProbeCounts, ProbeTask } from "./probes.js";
import { remoteWorkOf } from "./remote.js";
import type { ProbeStore } from "./store.js";

export interface ProbeOptions extends QueueOptions {
  workers: number;
  shard: Shard | undefined;
  store: ProbeStore | undefined;
  /** Hears of each probe's trials once they are known, and of how many there are in all. */
  onTrials(trials: number, total: number, wasPlayed: boolean): void;
}

const taskOf = ({ run, lesion, activate, trials, span }: Probe): ProbeTask => ({ run, lesion, activate, trials, span });

/** Shards take the probes in turn, since the busiest come first. */
export async function playProbes(
  experiment: Experiment,
  probes: readonly Probe[],
  options: ProbeOptions,
): Promise<Played[]> {
  const { shard = { index: 1, count: 1 }, store, signal, onTrials } = options;
  const own = probes.flatMap((probe, index): Played[] =>
    index % shard.count === shard.index - 1 ? [{ ...probe, index, counts: [] }] : [],
  );
  const total = own.reduce((count, { trials }) => count + trials.length, 0);
  const due: Played[] = [];
  for (const probe of own.filter(({ trials }) => trials.length > 0)) {
    const counts = await store?.find(probe.index);
    if (counts?.length === probe.trials.length) {
      probe.counts = counts;
      onTrials(counts.length, total, false);
    } else due.push(probe);
  }
  if (due.length === 0) return own;

  const jobs = {
    here: probeRunner(experiment, signal),
    threads: {
      runner: new URL("./probe-task.js", import.meta.url),
      setting: experiment,
      workers: Math.min(options.workers, due.length),
    },
    remote: () => remoteWorkOf(experiment),
    toRemote: (task: ProbeTask) => task,
  };
  let done = 0;
  for await (const counts of runJobs<ProbeTask, ProbeCounts>(jobs, due.map(taskOf), options)) {
    const probe = due[done++] as Played;
    probe.counts = counts;
    await store?.keep(probe.index, counts);
    onTrials(counts.length, total, true);
  }
  return own;
}
