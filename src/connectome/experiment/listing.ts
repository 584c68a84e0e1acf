// Every spike of a run, as lists in a result. Unlike a folder's, they must all fit in memory.

import { LIMITS } from "../../config/limits.js";
import { SalticidError } from "../../errors.js";
import { positionAbove } from "../../spiking/graph.js";
import { ratesUnder } from "../../spiking/parameters.js";
import type { Experiment } from "./experiment.js";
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
export function checkListable({ parameters, phases, runs, trials }: Experiment): void {
  if (!("kick_mv" in parameters) || parameters.rest_mv + parameters.kick_mv <= parameters.threshold_mv) return;
  const ablated = runs.map(({ lesion }) => new Set(lesion.ablate));
  let expected = 0;
  for (const { drive, steps } of phases)
    for (const [neuron, hertz] of ratesUnder(drive)) {
      const chance = (hertz * parameters.dt_ms) / 1000;
      // A kick in the step of a spike is lost.
      expected += ((trials * steps * chance) / (1 + chance)) * ablated.filter((own) => !own.has(neuron)).length;
    }
  checkSpikesInMemory(expected, `about ${Math.round(expected)} from the drives alone`);
}

export function listingOf(
  { graph, fromSnapshot, phases }: Experiment,
  trials: readonly Pick<TrialResult, "spikes" | "final">[],
): Listing {
  const [step, neuron, trial]: [number[], number[], number[]] = [[], [], []];
  for (const [index, { spikes }] of trials.entries())
    spikes?.step.forEach((own, at) => {
      step.push(own);
      neuron.push(spikes.neuron[at] as number);
      if (trials.length > 1) trial.push(index);
    });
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
