// Each episode has a Shapley value of its own for every factor, since all combinations meet it. Their mean is then
// estimated as any paired effect is.

import { poolOf } from "../../config/map-pool.js";
import { measureOf, metricsOf } from "../../rollout/measures.js";
import { type Rows, valuesOf } from "../../rollout/rows.js";
import { withMoreError } from "../../stats/contrast.js";
import { type Difference, estimateMean, estimatePaired, type Sample, sampleOf, widest } from "../../stats/estimate.js";
import { type Adjusted, adjustByHolm } from "../../stats/multiple.js";
import { UNBOUNDED } from "../../stats/scale.js";
import { interactionTerms, sampledValueTerms, sumTerms, type Term, valueTerms } from "../../stats/shapley.js";
import { sumByUnit, unitMomentsOfSums } from "../../stats/units.js";
import type { Condition, Plan } from "../plan/plan.js";
import { joinSeries, samplesOfSeries, tallySeries } from "../tally.js";
import { lifeOf, livesIn } from "../units.js";
import type { AttributionDesign } from "./plan.js";

export interface Attribution {
  /** What having each adds, by measure. The means add up to those of `total`. */
  factors: { name: string; effects: Record<string, Adjusted> }[];
  /** None where orders are sampled. */
  interactions: { names: [string, string]; effects: Record<string, Adjusted> }[];
  /** Intact, less all lesioned. */
  total: Record<string, Difference>;
  /** Null if every combination was played. */
  permutations: number | null;
}

/** One weighted sum, of one measure. */
class Contrast {
  #series = tallySeries(new Float64Array(), undefined);
  readonly #byMap;

  constructor(
    readonly terms: readonly Term[],
    maps: number,
  ) {
    this.#byMap = sumByUnit(new Float64Array(), [], maps);
  }

  add(values: Float64Array, lives: ReturnType<typeof livesIn> | undefined, places: Int32Array | undefined): void {
    this.#series = joinSeries(this.#series, tallySeries(values, lives));
    if (places) sumByUnit(values, places, this.#byMap);
  }

  samples(hasLives: boolean): Sample[] {
    const byMap = this.#byMap.sums.length > 0 ? unitMomentsOfSums(this.#byMap) : undefined;
    return samplesOfSeries(this.#series, byMap, hasLives);
  }
}

export class AttributionTally {
  readonly #pairs: [number, number][];
  readonly #pool;
  readonly #lifetime: number;
  /** For each measure: the total, the factors and then the pairs; and each combination's sum over the episodes that count. */
  readonly #measures;

  constructor(
    private readonly plan: Plan,
    private readonly design: AttributionDesign,
  ) {
    const { conditions } = plan;
    const {
      orders,
      factors: { length },
    } = design;
    const factors = [...design.factors.keys()];
    this.#pairs = orders
      ? []
      : factors.flatMap((first) => factors.slice(first + 1).map((second): [number, number] => [first, second]));
    this.#pool = poolOf((conditions[0] as Condition).world);
    this.#lifetime = conditions.reduce((most, own) => Math.max(most, lifeOf(plan, own, true)), 1);
    const terms: Term[][] = [
      [[1, 0, orders ? 1 : conditions.length - 1, 0, 0]],
      ...factors.map((factor) => (orders ? sampledValueTerms(orders, factor) : valueTerms(length, factor))),
      ...this.#pairs.map((pair) => interactionTerms(length, ...pair)),
    ];
    this.#measures = metricsOf(plan.measures).map((name) => ({
      name,
      contrasts: terms.map((own) => new Contrast(own, this.#pool?.size ?? 0)),
      sums: new Float64Array(conditions.length),
    }));
  }

  add(rows: Rows): void {
    const count = rows.seed.length / this.plan.conditions.length;
    const lives = this.#lifetime > 1 ? livesIn(rows, count, this.#lifetime) : undefined;
    const pool = this.#pool;
    const places = pool && Int32Array.from(rows.map.subarray(0, count), (seed) => seed - pool.first);
    for (const { name, contrasts, sums } of this.#measures) {
      const values = valuesOf(rows, name);
      // An episode counts only if it has a value under every combination, or the factors would not add up.
      const missing = new Float64Array(count);
      for (let row = 0; row < values.length; row++) (missing[row % count] as number) += 0 * (values[row] as number);
      for (let row = 0; row < values.length; row++)
        if (missing[row % count] === 0) (sums[Math.floor(row / count)] as number) += values[row] as number;
      for (const contrast of contrasts)
        contrast.add(
          sumTerms(contrast.terms, values, count).map((value, row) => value + (missing[row] as number)),
          lives,
          places,
        );
    }
  }

  get result(): Attribution {
    const { factors, orders } = this.design;
    const byMeasure = this.#measures.map(({ name, contrasts, sums }) => {
      const [least, most] = measureOf(name, this.plan.measures).scale?.range ?? UNBOUNDED;
      const [total, ...rest] = contrasts.map((contrast, at) => {
        // An interaction is a difference of differences.
        const range = at > factors.length ? ([least - most, most - least] as const) : ([least, most] as const);
        const estimate = widest(
          contrast.samples(this.#lifetime > 1).map((sample) => estimatePaired(sample, { range })),
        );
        if (!orders || at === 0) return estimate;
        const ofOrders = contrast.terms.map(([, a, b]) => ((sums[a] as number) - (sums[b] as number)) / estimate.n);
        const ofPairs = ofOrders.flatMap((own, order) =>
          order % 2 ? (own + (ofOrders[order - 1] as number)) / 2 : [],
        );
        return withMoreError(estimate, estimateMean(sampleOf(ofPairs, "point"), { exact: true }));
      });
      const adjusted = [...adjustByHolm(rest.slice(0, factors.length)), ...adjustByHolm(rest.slice(factors.length))];
      return { name, total: total as Difference, adjusted };
    });
    const effectsAt = (at: number) =>
      Object.fromEntries(byMeasure.map(({ name, adjusted }) => [name, adjusted[at] as Adjusted]));
    return {
      factors: factors.map((name, at) => ({ name, effects: effectsAt(at) })),
      interactions: this.#pairs.map((pair, at) => ({
        names: pair.map((factor) => factors[factor]) as [string, string],
        effects: effectsAt(factors.length + at),
      })),
      total: Object.fromEntries(byMeasure.map(({ name, total }) => [name, total])),
      permutations: orders?.length ?? null,
    };
  }
}
