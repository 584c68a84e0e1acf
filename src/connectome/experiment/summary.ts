// An experiment's results, from the outcomes of its trials. The trial is the unit of every interval.

import { hashOf } from "../../registry/hash.js";
import { type Difference, estimateMean, estimatePaired, sampleOf } from "../../stats/estimate.js";
import { sum } from "../../stats/moments.js";
import { adjustByHolm } from "../../stats/multiple.js";
import { COUNT } from "../../stats/scale.js";
import type { Design, RunDesign } from "./design.js";
import type { ExperimentResult, LesionEffect, Measures, OverTrials, RunResult, TypeRate } from "./result.js";
import { type Outcome, spikesAmong } from "./tally.js";

/** What is kept of one phase of one trial. */
interface Counted {
  spikes: number;
  /** Of the whole readout, and then of each of its populations. */
  readouts: number[];
  /** By the code of each type that spiked. */
  types: Map<number, number>;
}

const overTrials = (values: readonly number[], exact: boolean) =>
  estimateMean(sampleOf(values, "trial"), { range: COUNT, exact }) as OverTrials;

export const intervalOf = ({ low, high }: Difference): LesionEffect["lesion_effect_interval"] =>
  low === null || high === null ? null : [low, high];

export class Summariser {
  /** The spikes of all trials, by run, phase and neuron. */
  readonly totals: Map<number, number>[][];
  readonly #trials: (Omit<Outcome, "counts"> & { phases: Counted[] })[][];

  constructor(private readonly design: Design) {
    this.totals = design.map(({ phases }) => phases.map(() => new Map()));
    this.#trials = design.map(() => []);
  }

  /** Each run's trials come in order. */
  add(run: number, { counts, digest, mean_multiplier }: Outcome): void {
    const { readout, populations, types } = this.design[run] as RunDesign;
    const phases = counts.map((pairs, phase) => {
      const totals = this.totals[run]?.[phase] as Map<number, number>;
      const counted: Counted = { spikes: 0, readouts: spikesAmong(pairs, readout, populations), types: new Map() };
      for (let at = 0; at < pairs.length; at += 2) {
        const [neuron, count] = [pairs[at] as number, pairs[at + 1] as number];
        totals.set(neuron, (totals.get(neuron) ?? 0) + count);
        counted.spikes += count;
        const type = types?.label.codes[neuron];
        if (type !== undefined) counted.types.set(type, (counted.types.get(type) ?? 0) + count);
      }
      return counted;
    });
    this.#trials[run]?.push({ digest, mean_multiplier, phases });
  }

  /** Each trial's spikes in the whole readout (0) or one of its populations (from 1), over the phases in `span`. */
  readoutsOf(run: number, span: readonly number[], position: number): number[] {
    return this.#valuesOf(run, span, ({ readouts }) => readouts[position]);
  }

  /** Of the types that spiked, from the fastest. */
  typesOf(run: number, span: readonly number[]): TypeRate[] {
    const { types } = this.design[run] as RunDesign;
    const active = Map.groupBy(this.#activeIn(run, span), (neuron) => types?.label.codes[neuron] ?? -1);
    return [...active]
      .filter(([code]) => types?.label.values[code])
      .map(([code, { length }]) => {
        const [type, neurons] = [types?.label.values[code] as string, types?.sizes[code] as number];
        const spikes = this.#valuesOf(run, span, (counted) => counted.types.get(code));
        const { mean, low, high } = this.#rateOf(run, span, spikes, neurons);
        return { type, neurons, active_neurons: length, rate_hz: mean, low, high };
      })
      .sort((a, b) => b.rate_hz - a.rate_hz || (a.type < b.type ? -1 : 1));
  }

  results(): Pick<ExperimentResult, "digest" | "runs"> {
    const overall = this.#measure(({ phases }) => [[...phases.keys()]]);
    const byPhase = this.#measure(({ phases }) => phases.map((_, phase) => [phase]));
    const runs = this.design.map(({ facts, phases }, run): RunResult => {
      const own = this.#trials[run] ?? [];
      const multipliers = own.flatMap(({ mean_multiplier }) => mean_multiplier ?? []);
      const learns = multipliers.length > 0;
      const exact = phases.every((phase) => phase.fixed);
      return {
        ...facts,
        ...(overall[run]?.[0] as Measures),
        phases: phases.map((phase, at) => ({ name: phase.name, ...(byPhase[run]?.[at] as Measures) })),
        types: this.typesOf(run, [...phases.keys()]),
        mean_multiplier: learns ? (estimateMean(sampleOf(multipliers, "trial"), { exact }) as OverTrials) : null,
        ...(learns && { multipliers }),
        digests: own.map(({ digest }) => digest),
      };
    });
    return { digest: hashOf(runs.map(({ digests }) => digests)).slice(0, 32), runs };
  }

  #valuesOf(run: number, span: readonly number[], read: (counted: Counted) => number | undefined): number[] {
    return (this.#trials[run] ?? []).map(({ phases }) => sum(span.map((phase) => read(phases[phase] as Counted) ?? 0)));
  }

  #activeIn(run: number, span: readonly number[]): Set<number> {
    return new Set(span.flatMap((phase) => [...(this.totals[run]?.[phase]?.keys() ?? [])]));
  }

  #isFixed(run: number, span: readonly number[]): boolean {
    return span.every((phase) => this.design[run]?.phases[phase]?.fixed);
  }

  #rateOf(run: number, span: readonly number[], spikes: readonly number[], neurons: number): OverTrials {
    const seconds = sum(span.map((phase) => this.design[run]?.phases[phase]?.seconds ?? 0));
    return overTrials(
      spikes.map((count) => count / neurons / seconds),
      this.#isFixed(run, span),
    );
  }

  #effectOn(run: number, span: readonly number[], position: number): Difference {
    const { baseline, readout } = this.design[run] as RunDesign;
    const unharmed = this.readoutsOf(baseline, span, position);
    const losses = this.readoutsOf(run, span, position).map((count, trial) => (unharmed[trial] as number) - count);
    const isFixed = this.#isFixed(run, span) && this.#isFixed(baseline, span);
    return estimatePaired(sampleOf(losses, "trial"), { exact: baseline === run || isFixed || readout.length === 0 });
  }

  /** By run, and then by span. Each span lists the phases that it adds up. Together they are one family of comparisons. */
  #measure(spansOf: (run: RunDesign) => number[][]): Measures[][] {
    const effects = this.design.map((own, run) =>
      spansOf(own).map((span) => [own, ...own.populations].map((_, position) => this.#effectOn(run, span, position))),
    );
    const adjusted = new Map<Difference, number | null>();
    for (const members of [
      effects.flat().flatMap((own) => own.slice(0, 1)),
      effects.flat().flatMap((own) => own.slice(1)),
    ]) {
      const family = members.filter(({ method }) => method !== "exact");
      for (const [at, { p_holm }] of adjustByHolm(family).entries()) adjusted.set(family[at] as Difference, p_holm);
    }
    const describe = (effect: Difference | undefined): LesionEffect => ({
      lesion_effect: effect?.mean as number,
      lesion_effect_interval: intervalOf(effect as Difference),
      lesion_effect_p_holm: adjusted.get(effect as Difference) ?? null,
    });
    return this.design.map((own, run) =>
      spansOf(own).map((span, at) => {
        const [whole, ...parts] = effects[run]?.[at] ?? [];
        const isFixed = this.#isFixed(run, span);
        return {
          spike_count: overTrials(
            this.#valuesOf(run, span, ({ spikes }) => spikes),
            isFixed,
          ),
          active_neurons: this.#activeIn(run, span).size,
          readout_spikes: overTrials(this.readoutsOf(run, span, 0), isFixed || own.readout.length === 0),
          ...describe(whole),
          readouts: own.populations.map(({ name, neurons: { length } }, position) => {
            const spikes = this.readoutsOf(run, span, position + 1);
            const rate_hz = this.#rateOf(run, span, spikes, length);
            return {
              name,
              neurons: length,
              spikes: overTrials(spikes, isFixed),
              rate_hz,
              ...describe(parts[position]),
            };
          }),
        };
      }),
    );
  }
}
