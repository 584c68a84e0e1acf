// Correction for multiple comparisons.

import type { Difference } from "./estimate.js";

export type Adjusted<T extends Difference = Difference> = T & {
  /** `p`, adjusted by Holm's method over all the comparisons of its measure. */
  p_holm: number | null;
};

/** A comparison with no p-value still counts as one. */
export function adjustByHolm<T extends Difference>(family: readonly T[]): Adjusted<T>[] {
  const adjusted = family.map((difference): Adjusted<T> => ({ ...difference, p_holm: null }));
  let floor = 0;
  for (const [rank, difference] of adjusted.toSorted((a, b) => (a.p ?? 2) - (b.p ?? 2)).entries()) {
    if (difference.p === null) break;
    floor = Math.max(floor, Math.min(1, (family.length - rank) * difference.p));
    difference.p_holm = floor;
  }
  return adjusted;
}

/** Benjamini and Hochberg's q-values: of the comparisons with q at most 0.05, a twentieth are expected to be false. */
export function falseDiscoveryRates(ps: readonly number[]): number[] {
  const qs = ps.map(() => 1);
  let ceiling = 1;
  for (const [fromLast, { p, at }] of ps
    .map((p, at) => ({ p, at }))
    .sort((a, b) => b.p - a.p)
    .entries()) {
    ceiling = Math.min(ceiling, (p * ps.length) / (ps.length - fromLast));
    qs[at] = ceiling;
  }
  return qs;
}
