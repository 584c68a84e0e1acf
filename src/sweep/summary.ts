// The answer to a plan: each condition's statistics, and its effects against its control.

import { formatSeeds } from "../config/seeds.js";
import { type Metric, measureOf, metricsOf } from "../rollout/measures.js";
import { type Occupancy, occupancyOf } from "../rollout/occupancy.js";
import { CAUSES_OF_DEATH } from "../rollout/rows.js";
import { estimateDifference } from "../stats/contrast.js";
import {
  type Difference,
  type Estimate,
  estimateMean,
  estimatePaired,
  orNull,
  type Sample,
  widest,
} from "../stats/estimate.js";
import { cohensD, deviationOf, standardise } from "../stats/moments.js";
import { type Adjusted, adjustByHolm } from "../stats/multiple.js";
import type { Attribution } from "./attribution/tally.js";
import { type SurvivalCurve, survivalCurve } from "./curve.js";
import { formatDigest } from "./digest.js";
import type { MapTally } from "./map-tally.js";
import type { Label } from "./plan/axes.js";
import type { Condition, Plan } from "./plan/plan.js";
import { type Sensitivity, sensitivityIn } from "./sensitivity.js";
import { type Exemplar, readTally, samplesOfSeries, type Tally } from "./tally.js";
import { lifeOf } from "./units.js";

export type { Estimate };

/** Of the differences from the control, episode by episode. */
export interface Effect extends Adjusted {
  /** The difference of the means, over the two groups' pooled deviation. */
  cohens_d: number | null;
  /** The mean difference, over the differences' own deviation. */
  cohens_dz: number | null;
}

/** The built-in measures, and then the plan's own. */
type ByMeasure<T> = Record<Metric, T> & Record<string, T>;

export interface ConditionSummary {
  name: string;
  labels: Record<string, Label>;
  policy: string;
  episodes: number;
  survival_rate: number;
  mean_return: number;
  metrics: ByMeasure<Estimate>;
  causes_of_death: Record<(typeof CAUSES_OF_DEATH)[number], number>;
  survival_curve: SurvivalCurve;
  worst: Exemplar;
  best: Exemplar;
  control: string | null;
  effects: ByMeasure<Effect> | null;
  /** Only if the plan asks for it. */
  occupancy?: Occupancy;
}

/** Only that of an attribution has those keys. */
export interface Summary extends Partial<Attribution> {
  title: string | null;
  seeds: string;
  /** Over all conditions. */
  episodes: number;
  steps: number;
  /** A hash of every episode's results, the same however the work was split or ordered. */
  digest: string;
  /** Only for a Sobol design. */
  sensitivity?: Sensitivity;
  conditions: ConditionSummary[];
}

const byKey = <Key extends string, T>(keys: readonly Key[], make: (key: Key) => T) =>
  Object.fromEntries(keys.map((key) => [key, make(key)])) as Record<Key, T>;

export function summarise(plan: Plan, tally: Tally, maps: MapTally, occupancy: readonly Float64Array[] = []): Summary {
  const metrics = metricsOf(plan.measures) as Metric[];
  const episodes = tally.episodes / plan.conditions.length;
  const tallies = plan.conditions.map((_, index) => readTally(tally, metrics, index));
  const tallyOf = (index: number) => tallies[index] as (typeof tallies)[number];

  function samplesOf(index: number, metric: string, paired: boolean): Sample[] {
    const hasLives = lifeOf(plan, plan.conditions[index] as Condition, paired) > 1;
    return samplesOfSeries(tallyOf(index).series(metric, paired), maps.unitsOf(index, metric, paired), hasLives);
  }

  function differenceOf(index: number, control: number, metric: string): Difference {
    const paired = widest(
      samplesOf(index, metric, true).map((sample) => estimatePaired(sample, measureOf(metric, plan.measures).scale)),
    );
    const [own, other] = [index, control].map((each) => samplesOf(each, metric, false)[0] as Sample) as [
      Sample,
      Sample,
    ];
    if (own.unit !== "map" || maps.unitsOf(index, metric, true)) return paired;
    // Pools of different sizes share no maps to pair by.
    const { n, mean, sd } = paired;
    return widest([{ ...estimateDifference(own, other, measureOf(metric, plan.measures).scale), n, mean, sd }, paired]);
  }

  const compared = plan.conditions.flatMap(({ control }, index) => (control === null ? [] : { index, control }));
  const effects = byKey(metrics, (metric) => {
    const family = compared.map(({ index, control }) => {
      const [own, other, differences] = [
        tallyOf(index).series(metric),
        tallyOf(control).series(metric),
        tallyOf(index).series(metric, true).values,
      ];
      return {
        ...differenceOf(index, control, metric),
        cohens_d: orNull(cohensD(own.values, other.values)),
        cohens_dz: differences.count > 0 ? orNull(standardise(differences.mean, deviationOf(differences))) : null,
      };
    });
    return new Map(adjustByHolm(family).map((effect, at) => [compared[at]?.index, effect]));
  });

  const conditions = plan.conditions.map((condition, index): ConditionSummary => {
    const own = tallyOf(index);
    const survival_rate = own.outcome("survived") / episodes;
    // A count over a count is exact, where a mean joined from pieces is not.
    const exactly = (metric: string, sample: Sample) =>
      metric === "survival" ? { ...sample, values: { ...sample.values, mean: survival_rate } } : sample;
    return {
      name: condition.name,
      labels: {
        ...Object.fromEntries(plan.axes.map(({ key }, axis) => [key, condition.labels[axis] ?? ""])),
        ...condition.sampled,
      },
      policy: condition.policy,
      episodes,
      survival_rate,
      mean_return: own.series("return").values.mean,
      metrics: byKey(metrics, (metric) =>
        widest(
          samplesOf(index, metric, false).map((sample) =>
            estimateMean(exactly(metric, sample), measureOf(metric, plan.measures).scale),
          ),
        ),
      ),
      causes_of_death: byKey(CAUSES_OF_DEATH, own.outcome),
      survival_curve: survivalCurve(own.deaths, condition.world.max_ticks, episodes),
      ...(occupancy[index] && { occupancy: occupancyOf(occupancy[index], condition.world) }),
      worst: own.worst,
      best: own.best,
      control: plan.conditions[condition.control ?? -1]?.name ?? null,
      effects: condition.control === null ? null : byKey(metrics, (metric) => effects[metric].get(index) as Effect),
    };
  });
  return {
    title: plan.title,
    seeds: formatSeeds(plan.seeds),
    episodes: tally.episodes,
    steps: tally.steps,
    digest: formatDigest(tally.digest),
    ...(plan.design?.kind === "sobol" && { sensitivity: sensitivityIn(plan.design, conditions) }),
    conditions,
  };
}
