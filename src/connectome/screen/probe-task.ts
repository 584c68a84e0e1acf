// The work on one probe: each of its trials, from start to end.

import { setImmediate } from "node:timers/promises";
import type { Perform } from "../../jobs/threads.js";
import { sum } from "../../stats/moments.js";
import type { Experiment } from "../experiment/experiment.js";
import type { ExperimentRun } from "../experiment/runs.js";
import { spikesAmong, Tally } from "../experiment/tally.js";
import { Trial } from "../experiment/trial.js";
import { lesionOfProbe, type ProbeCounts, type ProbeTask, phasesOfProbe } from "./probes.js";

export default function probeRunner(experiment: Experiment, signal?: AbortSignal): Perform<ProbeTask, ProbeCounts> {
  let player: Trial | undefined;
  return async (task) => {
    player ??= new Trial(experiment);
    const { model, readout, populations } = experiment.runs[task.run] as ExperimentRun;
    const changes = { lesion: lesionOfProbe(task), phases: phasesOfProbe(experiment, task) };
    const tally = new Tally(model.graph.ids.length, changes.phases);
    const rows: ProbeCounts = [];
    for (const trial of task.trials) {
      for (player.begin(task.run, trial, changes); !player.finished;) {
        for (const spikes of player.playStretch()) tally.add(spikes);
        await setImmediate();
        signal?.throwIfAborted();
      }
      const { counts } = tally.finish(null);
      const byPhase = task.span.map((phase) => spikesAmong(counts[phase] as Int32Array, readout, populations));
      rows.push([readout, ...populations].map((_, position) => sum(byPhase.map((own) => own[position] as number))));
    }
    return rows;
  };
}
