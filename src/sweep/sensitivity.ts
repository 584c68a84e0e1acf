// How far each key of a Sobol design explains each measure.

import type { Estimate } from "../stats/estimate.js";
import { meanOf } from "../stats/moments.js";
import { type Indices, sensitivityOf } from "../stats/sensitivity.js";
import type { SampledDesign } from "./plan/design.js";

/** By measure, and then by key. */
export type Sensitivity = Record<string, Record<string, Indices>>;

export function sensitivityIn(
  { points, keys }: SampledDesign,
  conditions: readonly { metrics: Record<string, Estimate> }[],
): Sensitivity {
  const each = conditions.length / points;
  const ofMetric = (metric: string) => {
    const estimates = conditions.map(({ metrics }) => metrics[metric] as Estimate);
    const means = estimates.map(({ mean }) => mean ?? Number.NaN);
    const noise = meanOf(estimates.map(({ sd, n }) => (sd ?? Number.NaN) ** 2 / n)) || 0;
    const byPoint = Array.from({ length: points }, (_, point) => means.slice(point * each, (point + 1) * each));
    const indices = sensitivityOf(byPoint, keys.length, noise);
    return Object.fromEntries(keys.map((key, at) => [key, indices[at] as Indices]));
  };
  return Object.fromEntries(Object.keys(conditions[0]?.metrics ?? {}).map((metric) => [metric, ofMetric(metric)]));
}
