// Every spike of a run, as lists in a result. Unlike a folder's, they must all fit in memory.

import { LIMITS } from "../../config/limits.js";
import { SalticidError } from "../../errors.js";
import { positionAbove } from "../../spiking/graph.js";
import type { Experiment } from "./experiment.js";
import type { ExperimentRun } from "./runs.js";
import type { TrialResult } from "./trial-task.js";

export interface Listing {
  /** `neuron` and `phase` are indices. `id` comes with a snapshot, and `trial` and `phase` where there are several. */
  spikes?: { step: number[]; neuron: number[]; id?: string[]; trial?: number[]; phase?: number[] };
  /** Of the last trial. */
  final?: TrialResult["final"];
}

export function checkSpikesInMemory(count: number, got = "more"): void {
  if (count > LIMITS.spikesAtOnce)
    throw new SalticidError(
      "OUT_OF_MEMORY",
      `expected at most ${LIMITS.spikesAtOnce} spikes to list, got ${got}; leave out --spikes, and write them to a folder with --out`,
    );
}

/** Refuses, before any work, an experiment whose drives alone would give too many spikes to list. */
export function checkListable({ runs, trials }: Experiment): void {
  let expected = 0;
  for (const {
    model: { parameters },
    phases,
    lesion,
  } of runs) {
    if (!("kick_mv" in parameters) || parameters.rest_mv + parameters.kick_mv <= parameters.threshold_mv) continue;
    const ablated = new Set(lesion.ablate);
    for (const { drive, steps } of phases)
      for (const { neurons, hertz, start, end } of drive) {
        const chance = (hertz * parameters.dt_ms) / 1000;
        const spiking = neurons.filter((neuron) => !ablated.has(neuron)).length;
        // A kick in the step of a spike is lost.
        expected += (trials * (Math.min(end, steps) - start) * spiking * chance) / (1 + chance);
      }
  }
  checkSpikesInMemory(expected, `about ${Math.round(expected)} from the drives alone`);
}

export function listingOf(
  { graph, fromSnapshot, runs }: Experiment,
  run: number,
  trials: readonly Pick<TrialResult, "spikes" | "final">[],
): Listing {
  const [step, neuron, trial]: [number[], number[], number[]] = [[], [], []];
  for (const [index, { spikes }] of trials.entries())
    spikes?.step.forEach((own, at) => {
      step.push(own);
      neuron.push(spikes.neuron[at] as number);
      if (trials.length > 1) trial.push(index);
    });
  const { phases } = runs[run] as ExperimentRun;
  const ids = fromSnapshot && Array.from(graph.ids, String);
  const starts = phases.map(({ start }) => start);
  const spikes = {
    step,
    neuron,
    ...(ids && { id: neuron.map((index) => ids[index] as string) }),
    ...(trials.length > 1 && { trial }),
    ...(phases.length > 1 && { phase: step.map((own) => positionAbove(starts, own) - 1) }),
  };
  return { spikes, final: trials.at(-1)?.final };
}
