// What a summary needs from any number of rows, in a space that does not grow with them.

import { Outcome } from "../engine/generated/layout.js";
import { joinMoments, type Moments, momentsOf } from "../stats/moments.js";
import { addDigests, type Digest, digestOf } from "./digest.js";
import type { Condition, Plan } from "./plan/plan.js";
import { nightShelterShareOf, OUTCOMES, type Rows, survivalOf } from "./rows.js";

export const METRICS = [
  "survival",
  "return",
  "ticks",
  "meals",
  "bites",
  "sightings",
  "escapes",
  "sleep_ticks",
  "night_shelter_share",
] as const;
export type Metric = (typeof METRICS)[number];

/** Survival curves have at most this many points. */
const CURVE_POINTS = 240;

export const ticksPerCurvePoint = ({ world }: Condition) => Math.ceil(world.max_ticks / CURVE_POINTS);

export function valuesOf(rows: Rows, metric: Metric): Float64Array {
  if (metric === "survival") return survivalOf(rows);
  return metric === "night_shelter_share" ? nightShelterShareOf(rows) : new Float64Array(rows[metric]);
}

/** A condition's values, and their differences from its control's, episode by episode. */
export function samplesOf(values: Float64Array, { conditions }: Plan, condition: number): [Float64Array, Float64Array] {
  const count = values.length / conditions.length;
  const own = values.subarray(condition * count, (condition + 1) * count);
  const control = conditions[condition]?.control ?? null;
  const differences = new Float64Array(control === null ? 0 : count);
  for (let row = 0; row < differences.length; row++)
    differences[row] = (own[row] as number) - (values[(control ?? 0) * count + row] as number);
  return [own, differences];
}

export interface Exemplar {
  seed: number;
  episode: number;
  return: number;
}

/** Flat arrays, because a tally crosses between threads for every chunk. Each is by condition first. */
export interface Tally {
  episodes: number;
  steps: number;
  digest: Digest;
  /** For each metric: the count, mean and squares of its values, then of its paired differences. */
  moments: Float64Array;
  outcomes: Float64Array;
  /** By the point of the survival curve at which they first show. */
  deaths: Float64Array;
  /** The return, seed and episode of the worst, then of the best. The earliest wins a tie. */
  extremes: Float64Array;
}

const momentsAt = (condition: number, metric: number, paired: boolean) =>
  3 * (2 * (condition * METRICS.length + metric) + Number(paired));

function readMoments(values: Float64Array, at: number): Moments {
  return { count: values[at] as number, mean: values[at + 1] as number, squares: values[at + 2] as number };
}

function writeMoments(values: Float64Array, at: number, { count, mean, squares }: Moments): void {
  values[at] = count;
  values[at + 1] = mean;
  values[at + 2] = squares;
}

const increment = (counts: Float64Array, at: number, by = 1) => {
  counts[at] = (counts[at] as number) + by;
};

export function tallyRows(rows: Rows, plan: Plan): Tally {
  const { conditions } = plan;
  const count = rows.seed.length / conditions.length;
  const tally: Tally = {
    episodes: rows.seed.length,
    steps: 0,
    digest: digestOf(rows, conditions),
    moments: new Float64Array(momentsAt(conditions.length, 0, false)),
    outcomes: new Float64Array(conditions.length * OUTCOMES.length),
    deaths: new Float64Array(conditions.length * CURVE_POINTS),
    extremes: new Float64Array(conditions.length * 6),
  };
  METRICS.forEach((name, metric) => {
    const values = valuesOf(rows, name);
    for (let condition = 0; condition < conditions.length; condition++) {
      const [own, differences] = samplesOf(values, plan, condition);
      writeMoments(tally.moments, momentsAt(condition, metric, false), momentsOf(own));
      writeMoments(tally.moments, momentsAt(condition, metric, true), momentsOf(differences));
    }
  });
  conditions.forEach((condition, index) => {
    const span = ticksPerCurvePoint(condition);
    let [worst, best] = [index * count, index * count];
    for (let row = index * count; row < (index + 1) * count; row++) {
      const [ticks, outcome, value] = [
        rows.ticks[row] as number,
        rows.outcome[row] as number,
        rows.return[row] as number,
      ];
      tally.steps += ticks;
      increment(tally.outcomes, index * OUTCOMES.length + outcome);
      if (outcome !== Outcome.survived) increment(tally.deaths, index * CURVE_POINTS + Math.ceil(ticks / span) - 1);
      if (value < (rows.return[worst] as number)) worst = row;
      if (value > (rows.return[best] as number)) best = row;
    }
    tally.extremes.set(
      [worst, best].flatMap((row) => [rows.return[row], rows.seed[row], rows.episode[row]] as number[]),
      index * 6,
    );
  });
  return tally;
}

/** Adds the tally of later episodes to `total`. */
export function addTally(total: Tally, later: Tally): void {
  total.episodes += later.episodes;
  total.steps += later.steps;
  total.digest = addDigests(total.digest, later.digest);
  for (let at = 0; at < total.moments.length; at += 3) {
    writeMoments(total.moments, at, joinMoments(readMoments(total.moments, at), readMoments(later.moments, at)));
  }
  for (const name of ["outcomes", "deaths"] as const) {
    for (let at = 0; at < total[name].length; at++) increment(total[name], at, later[name][at]);
  }
  for (let at = 0; at < total.extremes.length; at += 3) {
    const gain = (later.extremes[at] as number) - (total.extremes[at] as number);
    if (at % 6 === 0 ? gain < 0 : gain > 0) total.extremes.set(later.extremes.subarray(at, at + 3), at);
  }
}

export function readTally(tally: Tally, condition: number) {
  const exemplar = (at: number): Exemplar => {
    const [value = 0, seed = 0, episode = 0] = tally.extremes.subarray(at, at + 3);
    return { seed, episode, return: value };
  };
  return {
    moments: (metric: Metric, paired = false) =>
      readMoments(tally.moments, momentsAt(condition, METRICS.indexOf(metric), paired)),
    outcome: (name: keyof typeof Outcome) => tally.outcomes[condition * OUTCOMES.length + Outcome[name]] as number,
    deaths: tally.deaths.subarray(condition * CURVE_POINTS, (condition + 1) * CURVE_POINTS),
    worst: exemplar(condition * 6),
    best: exemplar(condition * 6 + 3),
  };
}
