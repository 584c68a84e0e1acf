// What probes show: a screen's ranking, and each lesion's place among its controls.

import { labelAt } from "../../spiking/graph.js";
import { estimatePaired, sampleOf } from "../../stats/estimate.js";
import { meanOf, sum } from "../../stats/moments.js";
import { falseDiscoveryRates } from "../../stats/multiple.js";
import type { Experiment } from "../experiment/experiment.js";
import { fixedPhases, stepsOf } from "../experiment/phases.js";
import type { NullDistribution, ScreenEffect, ScreenEntry } from "../experiment/result.js";
import type { ExperimentRun } from "../experiment/runs.js";
import { intervalOf, type Summariser } from "../experiment/summary.js";
import { nameLesion } from "../lesions.js";
import { lesionOfProbe, type Probe, type ProbeCounts, phasesOfProbe } from "./probes.js";

export const HIT_RATE = 0.05;

export interface Played extends Probe {
  /** Its place among all the experiment's probes. */
  index: number;
  counts: ProbeCounts;
}

/** In each trial, the intact run's spikes less the probe's, in the whole readout (0) or a population (from 1). */
export function lossesOf({ run, span, trials, counts }: Played, intact: Summariser, position = 0): number[] {
  const unharmed = intact.readoutsOf(run, span, position);
  const losses = unharmed.map(() => 0);
  for (const [at, trial] of trials.entries())
    losses[trial] = (unharmed[trial] as number) - (counts[at]?.[position] as number);
  return losses;
}

function effectOf(losses: readonly number[], exact: boolean): ScreenEffect {
  const effect = estimatePaired(sampleOf(losses, "trial"), { exact });
  // Counts are whole and Student's t is continuous, so the p-value takes half a spike off their sum, as Yates's does.
  const half = Math.sign(effect.mean ?? 0) / 2 / losses.length;
  const corrected =
    effect.p &&
    estimatePaired(
      sampleOf(
        losses.map((loss) => loss - half),
        "trial",
      ),
    ).p;
  // Trials that all agree have no spread. That they all have one sign is still evidence, which a sign test weighs.
  const ofAgreement = effect.mean === 0 ? 1 : exact ? 0 : Math.min(1, 2 ** (1 - losses.length));
  return {
    lesion_effect: effect.mean as number,
    lesion_effect_interval: intervalOf(effect),
    p: Math.max(effect.p ?? ofAgreement, corrected ?? 0),
    q: null,
  };
}

/** A candidate that was never played could not have been a hit, so it takes no share of the correction. */
function adjust(effects: readonly ScreenEffect[], wasPlayed: (at: number) => boolean): void {
  const tested = effects.filter((effect, at) => {
    effect.q = 1;
    return wasPlayed(at);
  });
  for (const [at, q] of falseDiscoveryRates(tested.map(({ p }) => p as number)).entries())
    (tested[at] as ScreenEffect).q = q;
}

/** A shard has only some of the candidates, and so no q. */
export function rankScreen(
  experiment: Experiment,
  played: readonly Played[],
  intact: Summariser,
  isWhole: boolean,
): ScreenEntry[] {
  const candidates = played.filter(({ controls }) => controls === undefined);
  const runOf = ({ run }: Played) => experiment.runs[run] as ExperimentRun;
  const effects = candidates.map((probe) => {
    const { model, populations } = runOf(probe);
    const fixed = fixedPhases(model, phasesOfProbe(experiment, probe));
    const exact = probe.span.every((phase) => fixed[phase]);
    const positions = populations.length > 1 ? populations.length + 1 : 1;
    return Array.from({ length: positions }, (_, position) => effectOf(lossesOf(probe, intact, position), exact));
  });
  for (const position of isWhole ? (effects[0]?.keys() ?? []) : [])
    adjust(
      effects.map((own) => own[position] as ScreenEffect),
      (at) => candidates[at]?.trials.length !== 0,
    );

  return candidates
    .map((probe, at): ScreenEntry => {
      const { name, model, phases, populations } = runOf(probe);
      const [whole, ...parts] = effects[at] as [ScreenEffect, ...ScreenEffect[]];
      const neurons = [...probe.lesion.silence, ...probe.activate];
      const [first = 0] = neurons;
      const seconds = (experiment.trials * stepsOf(phases) * model.parameters.dt_ms) / 1000;
      return {
        name: probe.name,
        ...(experiment.screen?.by === "neuron" && {
          id: String(model.graph.ids[first]),
          type: labelAt(model.graph, "type", first),
        }),
        neurons: neurons.length,
        run: name,
        rate_hz: (probe.spikes ?? 0) / neurons.length / seconds,
        trials_played: probe.trials.length,
        ...whole,
        hit: whole.q !== null && whole.q <= HIT_RATE,
        ...(parts.length > 0 && {
          readouts: parts.map((part, own) => ({ name: populations[own]?.name as string, ...part })),
        }),
      };
    })
    .sort((a, b) => Math.abs(b.lesion_effect) - Math.abs(a.lesion_effect));
}

/** Of a run whose own effect is `effect`. */
export function nullDistributionOf(
  { model }: ExperimentRun,
  played: readonly Played[],
  effect: number,
  intact: Summariser,
): NullDistribution {
  const controls = played.map((probe) => ({
    ...nameLesion(model.graph, lesionOfProbe(probe)),
    lesion_effect: meanOf(lossesOf(probe, intact)),
  }));
  const asLarge = sum(controls.map(({ lesion_effect }) => Number(Math.abs(lesion_effect) >= Math.abs(effect))));
  return { draws: controls.length, p: controls.length > 0 ? (1 + asLarge) / (1 + controls.length) : null, controls };
}
