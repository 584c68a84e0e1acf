// An experiment's results, from the outcomes of its trials. The trial is the unit of every interval.

import type { provenance } from "../../engine/node/provenance.js";
import { hashOf } from "../../registry/hash.js";
import { labelAt, sourceOf } from "../../spiking/graph.js";
import { ratesUnder } from "../../spiking/parameters.js";
import { type Difference, type Estimate, estimateMean, estimatePaired, sampleOf } from "../../stats/estimate.js";
import { sum } from "../../stats/moments.js";
import { adjustByHolm } from "../../stats/multiple.js";
import { COUNT } from "../../stats/scale.js";
import type { Experiment } from "./experiment.js";
import { type ExperimentRun, isIntact } from "./lesions.js";
import type { Listing } from "./listing.js";
import type { Outcome } from "./tally.js";

/** Its interval's ends are null if too few trials differ, and equal only if every trial must be the same. */
export type OverTrials = Estimate & { mean: number };

/** Of one phase, or of all together. */
export interface Measures {
  spike_count: OverTrials;
  /** Over all trials. */
  active_neurons: number;
  readout_spikes: OverTrials;
  /** The intact run's readout spikes less this one's, in the same trial. */
  lesion_effect: number;
  lesion_effect_interval: [number, number] | null;
  /** Adjusted over the lesioned runs; a phase's, over all their phases. Null where there is no interval or no chance. */
  lesion_effect_p_holm: number | null;
}

/** What a matched control lesions, from the phase with that index on. Neurons are given by id. */
export interface Choice {
  from_phase: number;
  silence: string[];
  ablate: string[];
  /** Of those neurons. */
  types: string[];
  edges: { pre: string[]; post: string[] };
}

export interface RunResult extends Measures, Listing {
  name: string;
  /** For a control, the run whose lesion it was matched to. */
  matches: string | null;
  lesioned: { silenced: number; ablated: number; edges: number; chosen?: Choice[] };
  phases: (Measures & { name: string })[];
  mean_multiplier: OverTrials | null;
  /** Each trial's, if the network learns. */
  multipliers?: number[];
  /** Of each trial's spikes. */
  digests: string[];
}

export interface ExperimentResult {
  title: string;
  neurons: number;
  edges: number;
  readout_neurons: number;
  /** What intervals are over; `trials` is how many there are. */
  unit: "trial";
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
  /** What a reader should know of results that an earlier release stored. */
  notes?: string[];
  /** Stepping alone, summed over threads; null if nothing was left to play. */
  seconds_per_simulated_second?: number | null;
}

/** All that a summary needs to know of an experiment. */
export interface Design {
  runs: (Pick<RunResult, "name" | "matches" | "lesioned"> & { intact: boolean })[];
  /** A phase is `fixed` if no draw can reach it, so that all its trials are the same. */
  phases: { name: string; start: number; fixed: boolean }[];
  readout: Int32Array;
}

function choicesOf({ graph }: Experiment, { lesion, replacements }: ExperimentRun): Choice[] {
  const idsOf = (neurons: Int32Array) => Array.from(neurons, (neuron) => String(graph.ids[neuron]));
  return [[0, lesion] as const, ...(replacements ?? [])].map(([from_phase, { silence, ablate, edges }]) => ({
    from_phase,
    silence: idsOf(silence.toSorted()),
    ablate: idsOf(ablate.toSorted()),
    types: [...new Set([...silence, ...ablate].map((neuron) => labelAt(graph, "type", neuron)))].filter(Boolean).sort(),
    edges: {
      pre: idsOf(edges.map((edge) => sourceOf(graph, edge))),
      post: idsOf(edges.map((edge) => graph.targets[edge] as number)),
    },
  }));
}

export function designOf(experiment: Experiment): Design {
  const { runs, phases, parameters, learning, readout } = experiment;
  let learnedByChance = false;
  return {
    runs: runs.map((run) => {
      const { name, matches, lesion } = run;
      const counts = { silenced: lesion.silence.length, ablated: lesion.ablate.length, edges: lesion.edges.length };
      const chosen = matches !== null && { chosen: choicesOf(experiment, run) };
      return { name, matches, lesioned: { ...counts, ...chosen }, intact: isIntact(run) };
    }),
    phases: phases.map(({ name, start, drive, learn }) => {
      const draws = [...ratesUnder(drive).values()].some((hertz) => hertz > 0 && hertz * parameters.dt_ms < 1000);
      learnedByChance ||= draws && learn && learning !== null;
      return { name, start, fixed: !draws && !learnedByChance };
    }),
    readout,
  };
}

/** A trial's spikes and its readout's, by phase. */
interface Counted extends Omit<Outcome, "counts"> {
  spikes: number[];
  readouts: number[];
}

export class Summariser {
  /** The spikes of all trials, by run, phase and neuron. */
  readonly totals: Map<number, number>[][];
  readonly #trials: Counted[][];
  readonly #readout: Set<number>;

  constructor(private readonly design: Design) {
    this.totals = design.runs.map(() => design.phases.map(() => new Map()));
    this.#trials = design.runs.map(() => []);
    this.#readout = new Set(design.readout);
  }

  /** Each run's trials come in order. */
  add(run: number, { counts, digest, mean_multiplier }: Outcome): void {
    const counted: Counted = { digest, mean_multiplier, spikes: [], readouts: [] };
    for (const [phase, pairs] of counts.entries()) {
      const totals = this.totals[run]?.[phase] as Map<number, number>;
      let [spikes, readouts] = [0, 0];
      for (let at = 0; at < pairs.length; at += 2) {
        const [neuron, count] = [pairs[at] as number, pairs[at + 1] as number];
        totals.set(neuron, (totals.get(neuron) ?? 0) + count);
        spikes += count;
        if (this.#readout.has(neuron)) readouts += count;
      }
      counted.spikes.push(spikes);
      counted.readouts.push(readouts);
    }
    this.#trials[run]?.push(counted);
  }

  results(): Pick<ExperimentResult, "digest" | "runs"> {
    const { runs: designed, phases } = this.design;
    const overall = this.#measure([[...phases.keys()]]);
    const byPhase = this.#measure(phases.map((_, phase) => [phase]));
    const fixed = phases.every((phase) => phase.fixed);
    const runs = designed.map(({ name, matches, lesioned }, run): RunResult => {
      const own = this.#trials[run] ?? [];
      const multipliers = own.flatMap(({ mean_multiplier }) => mean_multiplier ?? []);
      const learns = multipliers.length > 0;
      return {
        name,
        matches,
        lesioned,
        ...(overall[run]?.[0] as Measures),
        phases: phases.map((phase, at) => ({ name: phase.name, ...(byPhase[run]?.[at] as Measures) })),
        mean_multiplier: learns ? (estimateMean(sampleOf(multipliers, "trial"), { exact: fixed }) as OverTrials) : null,
        ...(learns && { multipliers }),
        digests: own.map(({ digest }) => digest),
      };
    });
    return { digest: hashOf(runs.map(({ digests }) => digests)).slice(0, 32), runs };
  }

  /** By run, and then by span. Each span lists the phases that it adds up. Together they are one family of comparisons. */
  #measure(spans: readonly number[][]): Measures[][] {
    const { runs, phases, readout } = this.design;
    const intact = runs.findIndex((run) => run.intact);
    const countsOf = (run: number, span: number[], key: "spikes" | "readouts") =>
      (this.#trials[run] ?? []).map((trial) => sum(span.map((phase) => trial[key][phase] as number)));
    const isFixed = (span: number[]) => span.every((phase) => phases[phase]?.fixed);
    const readoutIsFixed = (span: number[]) => isFixed(span) || readout.length === 0;
    const overTrials = (counts: number[], exact: boolean) =>
      estimateMean(sampleOf(counts, "trial"), { range: COUNT, exact }) as OverTrials;

    const effects = runs.map((own, run) =>
      spans.map((span): Difference => {
        const unharmed = countsOf(intact, span, "readouts");
        const losses = countsOf(run, span, "readouts").map((count, trial) => (unharmed[trial] as number) - count);
        return estimatePaired(sampleOf(losses, "trial"), { exact: own.intact || readoutIsFixed(span) });
      }),
    );
    const family = effects.flat().filter(({ method }) => method !== "exact");
    const adjusted = new Map(adjustByHolm(family).map(({ p_holm }, at) => [family[at], p_holm]));
    return effects.map((own, run) =>
      own.map((effect, at) => {
        const [{ mean, low, high }, span] = [effect, spans[at] as number[]];
        return {
          spike_count: overTrials(countsOf(run, span, "spikes"), isFixed(span)),
          active_neurons: new Set(span.flatMap((phase) => [...(this.totals[run]?.[phase]?.keys() ?? [])])).size,
          readout_spikes: overTrials(countsOf(run, span, "readouts"), readoutIsFixed(span)),
          lesion_effect: mean as number,
          lesion_effect_interval: low === null || high === null ? null : [low, high],
          lesion_effect_p_holm: adjusted.get(effect) ?? null,
        };
      }),
    );
  }
}

/** All of a result that follows from the experiment alone. */
export function factsOf({ title, graph, readout, trials, phases, parameters }: Experiment) {
  const steps = sum(phases.map((phase) => phase.steps));
  return {
    title,
    neurons: graph.ids.length,
    edges: graph.targets.length,
    readout_neurons: readout.length,
    unit: "trial" as const,
    trials,
    steps,
    simulated_seconds: (steps * parameters.dt_ms) / 1000,
  };
}

export const originOf = ({ graph, hash, seed }: Experiment) => ({
  graph: graph.provenance,
  graph_digest: graph.digest,
  config_hash: hash,
  seed,
});
