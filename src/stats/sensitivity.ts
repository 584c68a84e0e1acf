// Sobol's indices from Saltelli's design, by the estimators of Saltelli et al. (2010), as SciPy has them.

import { type Estimate, estimateMean, sampleOf } from "./estimate.js";
import { meanOf } from "./moments.js";

export interface Indices {
  /** The share of the variance that a key explains alone. */
  first: Estimate;
  /** The same, with all of its interactions. */
  total: Estimate;
}

/** For each point: A, then A with each key in turn taken from B, then B. A cube point holds A's numbers and then B's. */
export function saltelliRows(point: readonly number[]): number[][] {
  const [a, b] = [point.slice(0, point.length / 2), point.slice(point.length / 2)];
  return [a, ...a.map((_, key) => a.with(key, b[key] as number)), b];
}

/**
 * `points` has the results of each point's rows, and one with any NaN is left out. `noise` is the variance of a result
 * about its true value. Noise passes for interaction, so each interval is stretched as far as that could have moved it.
 */
export function sensitivityOf(points: readonly (readonly number[])[], keys: number, noise = 0): Indices[] {
  const whole = points.filter((rows) => !rows.some(Number.isNaN));
  const centre = meanOf(whole.flatMap((rows) => [rows[0] as number, rows.at(-1) as number]));
  const column = (at: number) => whole.map((rows) => (rows.at(at) as number) - centre);
  const [a, b] = [column(0), column(-1)];
  const squares = a.map((own, point) => (own ** 2 + (b[point] as number) ** 2) / 2);
  const variance = meanOf(squares);
  const signal = Math.max(Number.EPSILON, 1 - noise / variance);

  /** The delta method makes a ratio the mean of one value for each point, which the one estimator then takes. */
  function shareOf(terms: number[], least: number): Estimate {
    const share = meanOf(terms) / variance;
    const values = terms.map((term, point) => share + (term - share * (squares[point] as number)) / variance);
    return estimateMean(sampleOf(values, "point"), { range: [Math.min(least, share), Math.max(1, share)] });
  }

  return Array.from({ length: keys }, (_, key) => {
    const changes = column(key + 1).map((own, point) => own - (a[point] as number));
    const first = shareOf(
      changes.map((change, point) => (b[point] as number) * change),
      -1,
    );
    const total = shareOf(
      changes.map((change) => change ** 2 / 2),
      0,
    );
    // A mean of squares errs most when it comes out low, so its upper end is set on a logarithmic scale.
    if (total.mean && total.high)
      total.high = Math.max(total.high, Math.min(1, total.mean * Math.exp(total.high / total.mean - 1)));
    const isIdle = changes.every((change) => change === 0);
    const higher = (high: number | null) =>
      high === null || isIdle ? high : Math.max(high, Math.min(1, high / signal));
    const lower = (low: number | null) => (low === null ? low : Math.min(low, Math.max(0, 1 - (1 - low) / signal)));
    return {
      first: { ...first, high: higher(first.high) },
      total: { ...total, low: lower(total.low), high: higher(total.high) },
    };
  });
}
