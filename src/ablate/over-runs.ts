// Estimates whose unit is the training run. Values are shares, unless a range says otherwise.

import { estimateContrast, estimateDifference } from "../stats/contrast.js";
import { estimateMean, sampleOf } from "../stats/estimate.js";
import { type Range, SHARE } from "../stats/scale.js";

export const runsOf = (values: readonly number[]) => sampleOf(values, "training run");

export const overRuns = (values: readonly number[], range: Range = SHARE) => estimateMean(runsOf(values), { range });

/** One variant's mean less another's. */
export const gainOver = (values: readonly number[], control: readonly number[]) =>
  estimateDifference(runsOf(values), runsOf(control), { range: SHARE });

/** The mean of several variants' means. */
export const overVariants = (variants: readonly (readonly number[])[], range: Range = SHARE) =>
  estimateContrast(
    variants.map((values) => [1 / variants.length, runsOf(values)]),
    { range },
  );
