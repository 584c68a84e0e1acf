// The one estimator: a mean with its 95% interval, over independent units. docs/statistics.md gives the reasons.

import { deviationOf, type Moments, momentsOf } from "./moments.js";
import { type Range, type Scale, UNBOUNDED } from "./scale.js";
import { criticalValue, twoSidedP, Z_975 } from "./student.js";
import { type UnitMoments, unitMomentsOf } from "./units.js";

export type Unit = "episode" | "life" | "map" | "training run" | "trial" | "point";

export interface Estimate {
  /** The number of values, and their mean and deviation. Whatever the data cannot give is null. */
  n: number;
  mean: number | null;
  sd: number | null;
  /** The ends of a 95% interval. */
  low: number | null;
  high: number | null;
  /** What the interval takes as independent, and how many of them there are. */
  unit: Unit;
  units: number;
  method: "student_t" | "widened_t" | "welch" | "wilson" | "bonett_price" | "bounded" | "exact" | "too few";
}

/** An estimate of a difference, with the two-sided p-value of its being zero. */
export interface Difference extends Estimate {
  p: number | null;
}

/** All that is kept of some values. */
export interface Sample {
  values: Moments;
  unit: Unit;
  units: UnitMoments;
}

/** Each value is a unit of its own. NaN marks a missing one. */
export function sampleOf(given: ArrayLike<number>, unit: Unit): Sample {
  const values = Float64Array.from(given);
  return { values: momentsOf(values), unit, units: unitMomentsOf(values) };
}

/** Fewer units than this cannot show a spread, if they are all that differ from the rest. */
const FEW = 20;
/** A normal sample's kurtosis is 3, and seldom above this. */
const HEAVY_TAILS = 4;
/** Sums of equal values can differ in their last digits. */
const ROUNDING = 1e-12;

export const orNull = (value: number) => (Number.isFinite(value) ? value : null);

const isFlat = ({ least, most }: UnitMoments) => most - least <= ROUNDING * Math.max(Math.abs(least), Math.abs(most));

/**
 * The cluster-robust variance of the mean. Where a few units carry all of the spread, it is `widened` by two imagined
 * units, one on each side and as far out as the furthest real one. That is how Agresti and Coull mend a rate's.
 */
export function varianceOfMean({ values, units: shape }: Sample): { variance: number; widened: boolean } {
  const { units, weight, centre, m2, m4, least, most } = shape;
  const differing = units - Math.max(shape.atLeast, shape.atMost, shape.atZero);
  const kurtosis = (weight * m4) / m2 ** 2;
  const widened = (differing < FEW && differing < units / 2) || (kurtosis > HEAVY_TAILS && units / kurtosis < FEW);
  const furthest = Math.max(most - values.mean, values.mean - least);
  const squares = m2 + weight * (centre - values.mean) ** 2 + (widened ? (2 * weight * furthest ** 2) / units : 0);
  return { variance: ((units / (units - 1)) * squares) / values.count ** 2, widened };
}

export interface Interval {
  low: number;
  high: number;
  p: number;
  method: Estimate["method"];
}

const TOO_FEW: Interval = { low: Number.NaN, high: Number.NaN, p: Number.NaN, method: "too few" };

export function around(centre: number, variance: number, freedom: number, method: Estimate["method"]): Interval {
  const margin = criticalValue(freedom) * Math.sqrt(variance);
  return { low: centre - margin, high: centre + margin, p: twoSidedP(centre / Math.sqrt(variance), freedom), method };
}

/** Wilson's score interval, which stays honest at 0 and at 1. */
function wilson({ count, mean }: Moments): Interval {
  const spread = Z_975 ** 2 / count;
  const [centre, margin] = [mean + spread / 2, Math.sqrt(spread * (mean * (1 - mean) + spread / 4))];
  const [low, high] = [(centre - margin) / (1 + spread), (centre + margin) / (1 + spread)];
  return { low: mean === 0 ? 0 : low, high: mean === 1 ? 1 : high, p: Number.NaN, method: "wilson" };
}

/** Bonett and Price's adjusted Wald interval, for differences that are each −1, 0 or 1. */
function bonettPrice({ count, mean, squares }: Moments): Interval {
  const discordant = (Math.round(squares + count * mean ** 2) + 2) / (count + 2);
  const centre = Math.round(count * mean) / (count + 2);
  return around(centre, (discordant - centre ** 2) / (count + 2), Number.POSITIVE_INFINITY, "bonett_price");
}

/** No unit differed. Wilson bounds the share that might, and the range bounds how far. */
function bounded(value: number, units: number, [least, most]: Range): Interval {
  if (!Number.isFinite(most - least)) return TOO_FEW;
  const share = Z_975 ** 2 / (units + Z_975 ** 2);
  const z = Math.sqrt(units * Math.abs(value / (value > 0 ? least : most) || 0));
  const p = twoSidedP(z, Number.POSITIVE_INFINITY);
  return { low: value - share * (value - least), high: value + share * (most - value), p, method: "bounded" };
}

export function intervalOf(sample: Sample, { range = UNBOUNDED, binary, exact }: Scale, paired = false): Interval {
  const { values, units } = sample;
  if (values.count === 0) return TOO_FEW;
  if (exact && isFlat(units)) return { low: values.mean, high: values.mean, p: Number.NaN, method: "exact" };
  if (binary && values.count === units.units) return paired ? bonettPrice(values) : wilson(values);
  if (units.units < 2) return TOO_FEW;
  if (isFlat(units)) return bounded(values.mean, units.units, range);
  const { variance, widened } = varianceOfMean(sample);
  return around(values.mean, variance, units.units - 1, widened ? "widened_t" : "student_t");
}

export const clipped = ({ low, high }: Interval, [least, most]: Range = UNBOUNDED) => ({
  low: orNull(Math.max(least, low)),
  high: orNull(Math.min(most, high)),
});

function describe({ values, unit, units }: Sample, interval: Interval, range: Range | undefined): Estimate {
  return {
    n: values.count,
    mean: values.count > 0 ? values.mean : null,
    sd: orNull(deviationOf(values)),
    ...clipped(interval, range),
    unit,
    units: units.units,
    method: interval.method,
  };
}

export const estimateMean = (sample: Sample, scale: Scale = {}): Estimate =>
  describe(sample, intervalOf(sample, scale), scale.range);

/** `sample` holds the differences within pairs, and `scale` is that of the values which were subtracted. */
export function estimatePaired(sample: Sample, scale: Scale = {}): Difference {
  const [least, most] = scale.range ?? UNBOUNDED;
  const range: Range = [least - most, most - least];
  const interval = intervalOf(sample, { ...scale, range }, true);
  return { ...describe(sample, interval, range), p: orNull(interval.p) };
}

const widthOf = ({ low, high }: Estimate) => (low === null || high === null ? Number.POSITIVE_INFINITY : high - low);

/** Of estimates of one value over different units. */
export const widest = <T extends Estimate>(estimates: readonly T[]): T =>
  estimates.reduce((wide, other) => (widthOf(other) > widthOf(wide) ? other : wide));
