// The answer to a plan: each condition's statistics, and its effects against its control.

import { formatSeeds } from "../config/seeds.js";
import { deviationOf, type Moments } from "../stats/moments.js";
import {
  bootstrapInterval,
  cohensD,
  type Interval,
  standardise,
  studentInterval,
  wilsonInterval,
} from "../stats/statistics.js";
import { formatDigest } from "./digest.js";
import type { Label } from "./plan/axes.js";
import type { Condition, Plan } from "./plan/plan.js";
import { CAUSES_OF_DEATH, type Rows } from "./rows.js";
import {
  type Exemplar,
  METRICS,
  type Metric,
  readTally,
  samplesOf,
  type Tally,
  ticksPerCurvePoint,
  valuesOf,
} from "./tally.js";

/** A sweep of no more rows than this keeps them, and bootstraps its intervals. */
export const BOOTSTRAP_ROWS = 2000;

/** `low` and `high` bound a 95% interval. A value that the data cannot give is null. */
export interface Estimate {
  n: number;
  mean: number | null;
  sd: number | null;
  low: number | null;
  high: number | null;
}

/** Of the differences from the control, episode by episode. */
export interface Effect extends Estimate {
  /** The difference of the means, over the two groups' pooled deviation. */
  cohens_d: number | null;
  /** The mean difference, over the differences' own deviation. */
  cohens_dz: number | null;
}

export interface ConditionSummary {
  name: string;
  labels: Record<string, Label>;
  policy: string;
  episodes: number;
  survival_rate: number;
  mean_return: number;
  metrics: Record<Metric, Estimate>;
  causes_of_death: Record<(typeof CAUSES_OF_DEATH)[number], number>;
  /** The share alive after tick 0, `ticks_per_point`, twice that, and so on to `max_ticks`. */
  survival_curve: { ticks_per_point: number; alive: number[] };
  worst: Exemplar;
  best: Exemplar;
  control: string | null;
  effects: Record<Metric, Effect> | null;
}

export interface Summary {
  title: string | null;
  seeds: string;
  /** Over all conditions. */
  episodes: number;
  steps: number;
  /** A hash of every episode's results, the same however the work was split or ordered. */
  digest: string;
  /** How the intervals of means were found. A survival rate's is always Wilson's. */
  intervals: "student_t" | "bootstrap";
  conditions: ConditionSummary[];
}

const orNull = (value: number) => (Number.isFinite(value) ? value : null);

function estimate(moments: Moments, [low, high]: Interval): Estimate {
  const { count, mean } = moments;
  return {
    n: count,
    mean: count > 0 ? mean : null,
    sd: orNull(deviationOf(moments)),
    low: orNull(low),
    high: orNull(high),
  };
}

const byKey = <Key extends string, T>(keys: readonly Key[], make: (key: Key) => T) =>
  Object.fromEntries(keys.map((key) => [key, make(key)])) as Record<Key, T>;

function survivalCurve(
  condition: Condition,
  deaths: Float64Array,
  episodes: number,
): ConditionSummary["survival_curve"] {
  const span = ticksPerCurvePoint(condition);
  const alive = [1];
  let living = episodes;
  for (const died of deaths.subarray(0, Math.ceil(condition.world.max_ticks / span))) {
    living -= died;
    alive.push(living / episodes);
  }
  return { ticks_per_point: span, alive };
}

/** `rows` are all the rows, if there are few enough to bootstrap. */
export function summarise(plan: Plan, tally: Tally, rows?: Rows): Summary {
  const values = rows && byKey(METRICS, (metric) => valuesOf(rows, metric));
  const episodes = tally.episodes / plan.conditions.length;
  const conditions = plan.conditions.map((condition, index): ConditionSummary => {
    const own = readTally(tally, index);
    const control = condition.control === null ? undefined : readTally(tally, condition.control);
    const estimateOf = (metric: Metric, paired: boolean) => {
      const moments = own.moments(metric, paired);
      if (metric === "survival" && !paired)
        return estimate({ ...moments, mean: own.outcome("survived") / episodes }, wilsonInterval(moments));
      const sample = values && samplesOf(values[metric], plan, index)[paired ? 1 : 0];
      return estimate(moments, sample ? bootstrapInterval(sample) : studentInterval(moments));
    };
    const effectOf = (metric: Metric, baseline: Moments): Effect => {
      const differences = own.moments(metric, true);
      return {
        ...estimateOf(metric, true),
        cohens_d: orNull(cohensD(own.moments(metric), baseline)),
        cohens_dz: differences.count > 0 ? orNull(standardise(differences.mean, deviationOf(differences))) : null,
      };
    };
    return {
      name: condition.name,
      labels: Object.fromEntries(plan.axes.map(({ key }, axis) => [key, condition.labels[axis] ?? ""])),
      policy: condition.policy,
      episodes,
      survival_rate: own.outcome("survived") / episodes,
      mean_return: own.moments("return").mean,
      metrics: byKey(METRICS, (metric) => estimateOf(metric, false)),
      causes_of_death: byKey(CAUSES_OF_DEATH, own.outcome),
      survival_curve: survivalCurve(condition, own.deaths, episodes),
      worst: own.worst,
      best: own.best,
      control: plan.conditions[condition.control ?? -1]?.name ?? null,
      effects: control ? byKey(METRICS, (metric) => effectOf(metric, control.moments(metric))) : null,
    };
  });
  return {
    title: plan.title,
    seeds: formatSeeds(plan.seeds),
    episodes: tally.episodes,
    steps: tally.steps,
    digest: formatDigest(tally.digest),
    intervals: rows ? "bootstrap" : "student_t",
    conditions,
  };
}
