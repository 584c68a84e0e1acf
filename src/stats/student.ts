// Student's t distribution. Infinite freedom gives the normal one.

import { ibeta, studentt } from "../vendor/jstat.js";

export const Z_975 = 1.959963984540054;

const quantiles = new Map<number, number>();

/** The half-width of a 95% interval, in standard errors. */
export function criticalValue(freedom: number): number {
  // jStat's inversion loses digits as the freedom grows, while Fisher's expansion gains them.
  const z = Z_975;
  if (freedom > 1000)
    return z + (z ** 3 + z) / (4 * freedom) + (5 * z ** 5 + 16 * z ** 3 + 3 * z) / (96 * freedom ** 2);
  const quantile = quantiles.get(freedom) ?? studentt.inv(0.975, freedom);
  if (Number.isInteger(freedom)) quantiles.set(freedom, quantile);
  return quantile;
}

/** Past this the distribution is normal to six digits, and the beta function starts to lose more. */
const MOST_FREEDOM = 1e7;

export function twoSidedP(t: number, freedom: number): number {
  const capped = Math.min(freedom, MOST_FREEDOM);
  return Number(ibeta(capped / (capped + t * t), capped / 2, 0.5));
}
