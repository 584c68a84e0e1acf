// Differences between samples that share no units, such as the training runs of two variants.

import {
  around,
  clipped,
  type Difference,
  type Estimate,
  type Interval,
  intervalOf,
  orNull,
  type Sample,
  varianceOfMean,
} from "./estimate.js";
import { sum } from "./moments.js";
import type { Scale } from "./scale.js";
import { criticalValue, twoSidedP, Z_975 } from "./student.js";

export type Term = readonly [coefficient: number, sample: Sample];

/** With Satterthwaite's degrees of freedom. */
function welch(mean: number, terms: readonly Term[]): Interval {
  const variances = terms.map(([coefficient, sample]) => coefficient ** 2 * varianceOfMean(sample).variance);
  const scatter = terms.map(([, { units }], at) => (variances[at] as number) ** 2 / (units.units - 1));
  return around(mean, sum(variances), sum(variances) ** 2 / sum(scatter), "welch");
}

/** Each term's own margins, added in squares, as Newcombe does for two rates. */
function fromMargins(mean: number, terms: readonly Term[], intervals: readonly Interval[]): Interval {
  const margin = (side: number) =>
    Math.hypot(
      ...terms.map(([coefficient, { values }], at) => {
        const { low, high } = intervals[at] as Interval;
        return coefficient * (side * coefficient > 0 ? high - values.mean : values.mean - low);
      }),
    );
  const [below, above] = [margin(-1), margin(1)];
  const normal = Number.POSITIVE_INFINITY;
  const p = twoSidedP((criticalValue(normal) * mean) / (mean > 0 ? below : above) || 0, normal);
  const isKnown = Number.isFinite(below + above);
  return {
    low: mean - below,
    high: mean + above,
    p: isKnown ? p : Number.NaN,
    method: isKnown ? "bounded" : "too few",
  };
}

/** The sum of each sample's mean times its coefficient. All are on one `scale`, and over one kind of unit. */
export function estimateContrast(terms: readonly Term[], scale: Scale = {}): Difference {
  const mean = sum(
    terms.map(([coefficient, { values }]) => (values.count > 0 ? coefficient * values.mean : Number.NaN)),
  );
  const intervals = terms.map(([, sample]) => intervalOf(sample, scale));
  const haveSpread = intervals.every(({ method }) => method === "student_t" || method === "widened_t");
  const interval = haveSpread ? welch(mean, terms) : fromMargins(mean, terms, intervals);
  const ends = terms.map(([coefficient]) => scale.range?.map((end) => coefficient * end) ?? []);
  const range =
    scale.range && ([sum(ends.map((own) => Math.min(...own))), sum(ends.map((own) => Math.max(...own)))] as const);
  return {
    n: sum(terms.map(([, { values }]) => values.count)),
    mean: orNull(mean),
    sd: null,
    ...clipped(interval, range),
    unit: (terms[0] as Term)[1].unit,
    units: sum(terms.map(([, { units }]) => units.units)),
    method: interval.method,
    p: orNull(interval.p),
  };
}

export const estimateDifference = (sample: Sample, control: Sample, scale?: Scale) =>
  estimateContrast(
    [
      [1, sample],
      [-1, control],
    ],
    scale,
  );

/** `other` is of the same value, and its error is independent of the first's, so their half-widths add as squares. */
export function withMoreError(estimate: Difference, other: Estimate): Difference {
  const { mean, low, high } = estimate;
  const more = ((other.high ?? Number.NaN) - (other.low ?? Number.NaN)) / 2;
  if (mean === null || low === null || high === null || !(more > 0)) return estimate;
  const [below, above] = [Math.hypot(mean - low, more), Math.hypot(high - mean, more)];
  const p = twoSidedP((Z_975 * mean) / (mean > 0 ? below : above), Number.POSITIVE_INFINITY);
  return { ...estimate, low: mean - below, high: mean + above, p };
}
