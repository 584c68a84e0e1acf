// Estimates from a scenario's episodes, one for each seed.

import { type Estimate, estimateMean, sampleOf } from "../stats/estimate.js";
import { meanOf } from "../stats/moments.js";
import { type Scale, SHARE } from "../stats/scale.js";
import { sumByUnit, unitMomentsOfSums } from "../stats/units.js";

/** With a pool of maps, the place in it that each seed drew. */
export type Draws = { places: number[]; size: number } | undefined;

export const PASS_OR_FAIL: Scale = { range: SHARE, binary: true };

export function estimateOverSeeds(values: readonly number[], draws: Draws, scale: Scale = {}): Estimate {
  const sample = sampleOf(values, "episode");
  if (!draws) return estimateMean(sample, scale);
  const units = unitMomentsOfSums(sumByUnit(Float64Array.from(values), draws.places, draws.size));
  return estimateMean({ ...sample, unit: "map", units }, scale);
}

/** The share of episodes passed. Scenarios share their seeds, so each seed gives one value. */
export function estimateSuite(scores: readonly { passed: number[]; draws: Draws }[]): Estimate {
  const shares = (scores[0]?.passed ?? []).map((_, seed) => meanOf(scores.map(({ passed }) => passed[seed] as number)));
  const [draws] = scores.flatMap((score) => score.draws ?? []).sort((a, b) => a.size - b.size);
  return estimateOverSeeds(shares, draws, { range: SHARE, binary: scores.length === 1 });
}
