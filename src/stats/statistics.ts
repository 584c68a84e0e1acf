// 95% intervals and effect sizes.

import jStat from "jstat";
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";
import { deviationOf, type Moments } from "./moments.js";

/** Both ends are NaN where the data cannot give one. */
export type Interval = [low: number, high: number];

const Z_975 = 1.959963984540054;
const RESAMPLES = 1000;
const BOOTSTRAP_SEED = 20_270_102;

const quantiles = new Map<number, number>();

function studentQuantile(freedom: number): number {
  // jStat's inversion loses digits as the freedom grows, while Fisher's expansion gains them.
  const z = Z_975;
  if (freedom > 1000)
    return z + (z ** 3 + z) / (4 * freedom) + (5 * z ** 5 + 16 * z ** 3 + 3 * z) / (96 * freedom ** 2);
  const quantile = quantiles.get(freedom) ?? jStat.studentt.inv(0.975, freedom);
  quantiles.set(freedom, quantile);
  return quantile;
}

/** For a mean, by Student's t. */
export function studentInterval(moments: Moments): Interval {
  const { count, mean } = moments;
  const margin = count > 1 ? (studentQuantile(count - 1) * deviationOf(moments)) / Math.sqrt(count) : Number.NaN;
  return [mean - margin, mean + margin];
}

/** For a proportion, by Wilson's score, which stays honest at 0 and at 1. */
export function wilsonInterval({ count, mean }: Moments): Interval {
  const spread = Z_975 ** 2 / count;
  const margin = Math.sqrt(spread * (mean * (1 - mean) + spread / 4));
  return [
    Math.max(0, (mean + spread / 2 - margin) / (1 + spread)),
    Math.min(1, (mean + spread / 2 + margin) / (1 + spread)),
  ];
}

/** Interpolates linearly between sorted values. */
function percentile(sorted: Float64Array, share: number): number {
  const position = share * (sorted.length - 1);
  const [below = 0, above = below] = sorted.subarray(Math.floor(position));
  return below + (above - below) * (position % 1);
}

let resampled = { count: 0, picks: new Uint16Array() };

/** The same for every sample of a size, so they are drawn once. */
function picksFor(count: number, resamples: number): Uint16Array {
  if (resampled.count !== count || resampled.picks.length !== resamples * count) {
    const random = mersenne(BOOTSTRAP_SEED);
    resampled = { count, picks: new Uint16Array(resamples * count).map(() => uniformInt(random, 0, count - 1)) };
  }
  return resampled.picks;
}

/** For a mean of up to 65,536 values, by a seeded percentile bootstrap. NaN marks a missing value. */
export function bootstrapInterval(sample: Float64Array, resamples = RESAMPLES): Interval {
  const values = sample.filter((value) => !Number.isNaN(value));
  const count = values.length;
  if (count < 2) return [Number.NaN, Number.NaN];
  const picks = picksFor(count, resamples);
  const means = new Float64Array(resamples);
  for (let resample = 0; resample < resamples; resample++) {
    let sum = 0;
    for (let pick = resample * count; pick < (resample + 1) * count; pick++)
      sum += values[picks[pick] as number] as number;
    means[resample] = sum / count;
  }
  means.sort();
  return [percentile(means, 0.025), percentile(means, 0.975)];
}

/** A difference in units of a spread: 0 if there is no difference, and NaN if there is one but no spread. */
export function standardise(difference: number, deviation: number): number {
  return difference === 0 ? 0 : deviation > 0 ? difference / deviation : Number.NaN;
}

/** With the pooled sample deviation. */
export function cohensD(a: Moments, b: Moments): number {
  if (a.count === 0 || b.count === 0) return Number.NaN;
  return standardise(a.mean - b.mean, Math.sqrt((a.squares + b.squares) / (a.count + b.count - 2)));
}
