// What a summary needs from any number of rows, in a space that does not grow with them.

import { Outcome } from "../engine/generated/layout.js";
import { metricsOf } from "../rollout/measures.js";
import { OUTCOMES, type Rows, valuesOf } from "../rollout/rows.js";
import type { Sample } from "../stats/estimate.js";
import { joinMoments, type Moments, momentsOf } from "../stats/moments.js";
import { joinUnitMoments, sumByUnit, type UnitMoments, unitMomentsOf, unitMomentsOfSums } from "../stats/units.js";
import { addDeaths, CURVE_POINTS, ticksPerCurvePoint } from "./curve.js";
import { addDigests, type Digest, digestOf } from "./digest.js";
import type { Plan } from "./plan/plan.js";
import { lifeOf, livesIn } from "./units.js";

/** A condition's values or, if `paired`, their differences from its control's, episode by episode. */
export function seriesOf(values: Float64Array, { conditions }: Plan, condition: number, paired: boolean): Float64Array {
  const count = values.length / conditions.length;
  const own = values.subarray(condition * count, (condition + 1) * count);
  if (!paired) return own;
  const control = conditions[condition]?.control ?? null;
  const differences = new Float64Array(control === null ? 0 : count);
  for (let row = 0; row < differences.length; row++)
    differences[row] = (own[row] as number) - (values[(control ?? 0) * count + row] as number);
  return differences;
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
  /** For each metric: a `Series` of its values, then of its paired differences. */
  series: Float64Array;
  outcomes: Float64Array;
  /** By the point of the survival curve at which they first show. */
  deaths: Float64Array;
  ticksPerPoint: Float64Array;
  /** The return, seed and episode of the worst, then of the best. The earliest wins a tie. */
  extremes: Float64Array;
}

/** The units are episodes or lives. */
interface Series {
  values: Moments;
  units: UnitMoments;
}

const SERIES_FLOATS = 14;

const seriesAt = (metrics: number, condition: number, metric: number, paired: boolean) =>
  SERIES_FLOATS * (2 * (condition * metrics + metric) + Number(paired));

function readSeries(floats: Float64Array, first: number): Series {
  let at = first;
  const next = () => floats[at++] as number;
  return {
    values: { count: next(), mean: next(), squares: next() },
    units: {
      units: next(),
      weight: next(),
      centre: next(),
      m2: next(),
      m3: next(),
      m4: next(),
      least: next(),
      most: next(),
      atLeast: next(),
      atMost: next(),
      atZero: next(),
    },
  };
}

function writeSeries(floats: Float64Array, at: number, { values: v, units: u }: Series): void {
  floats.set(
    [
      v.count,
      v.mean,
      v.squares,
      u.units,
      u.weight,
      u.centre,
      u.m2,
      u.m3,
      u.m4,
      u.least,
      u.most,
      u.atLeast,
      u.atMost,
      u.atZero,
    ],
    at,
  );
}

export function tallySeries(values: Float64Array, lives: ReturnType<typeof livesIn> | undefined): Series {
  if (lives)
    return { values: momentsOf(values), units: unitMomentsOfSums(sumByUnit(values, lives.lifeOf, lives.lives)) };
  const units = unitMomentsOf(values);
  return { values: { count: units.units, mean: units.centre, squares: units.m2 }, units };
}

export const joinSeries = (a: Series, b: Series): Series => ({
  values: joinMoments(a.values, b.values),
  units: joinUnitMoments(a.units, b.units),
});

/** By lives and by maps, as far as it has them, or else by episodes. */
export const samplesOfSeries = (
  { values, units }: Series,
  byMap: UnitMoments | undefined,
  hasLives: boolean,
): Sample[] => [
  ...(byMap ? [{ values, unit: "map" as const, units: byMap }] : []),
  ...(hasLives || !byMap ? [{ values, unit: hasLives ? ("life" as const) : ("episode" as const), units }] : []),
];

const increment = (counts: Float64Array, at: number, by = 1) => {
  counts[at] = (counts[at] as number) + by;
};

const deathsOf = ({ deaths }: Tally, condition: number) =>
  deaths.subarray(condition * CURVE_POINTS, (condition + 1) * CURVE_POINTS);

export function tallyRows(rows: Rows, plan: Plan): Tally {
  const { conditions } = plan;
  const count = rows.seed.length / conditions.length;
  const metrics = metricsOf(plan.measures).map((name) => valuesOf(rows, name));
  const tally: Tally = {
    episodes: rows.seed.length,
    steps: 0,
    digest: digestOf(rows, plan),
    series: new Float64Array(seriesAt(metrics.length, conditions.length, 0, false)),
    outcomes: new Float64Array(conditions.length * OUTCOMES.length),
    deaths: new Float64Array(conditions.length * CURVE_POINTS),
    ticksPerPoint: new Float64Array(conditions.length),
    extremes: new Float64Array(conditions.length * 6),
  };

  conditions.forEach((condition, index) => {
    for (const paired of condition.control === null ? [false] : [false, true]) {
      const lifetime = lifeOf(plan, condition, paired);
      const lives = lifetime > 1 ? livesIn(rows, count, lifetime) : undefined;
      for (const [metric, values] of metrics.entries())
        writeSeries(
          tally.series,
          seriesAt(metrics.length, index, metric, paired),
          tallySeries(seriesOf(values, plan, index, paired), lives),
        );
    }
    const [first, end] = [index * count, (index + 1) * count];
    let [worst, best, lastDeath] = [first, first, 0];
    for (let row = first; row < end; row++) {
      const ticks = rows.ticks[row] as number;
      const value = rows.return[row] as number;
      tally.steps += ticks;
      increment(tally.outcomes, index * OUTCOMES.length + (rows.outcome[row] as number));
      if (rows.outcome[row] !== Outcome.survived && ticks > lastDeath) lastDeath = ticks;
      if (value < (rows.return[worst] as number)) worst = row;
      if (value > (rows.return[best] as number)) best = row;
    }
    const [span, deaths] = [ticksPerCurvePoint(condition.world.max_ticks, lastDeath), deathsOf(tally, index)];
    tally.ticksPerPoint[index] = span;
    for (let row = first; row < end; row++)
      if (rows.outcome[row] !== Outcome.survived) increment(deaths, Math.ceil((rows.ticks[row] as number) / span) - 1);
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
  for (let at = 0; at < total.series.length; at += SERIES_FLOATS) {
    writeSeries(total.series, at, joinSeries(readSeries(total.series, at), readSeries(later.series, at)));
  }
  for (let at = 0; at < total.outcomes.length; at++) increment(total.outcomes, at, later.outcomes[at]);
  total.ticksPerPoint.forEach((span, condition) => {
    const added = { deaths: deathsOf(later, condition), span: later.ticksPerPoint[condition] as number };
    total.ticksPerPoint[condition] = addDeaths({ deaths: deathsOf(total, condition), span }, added);
  });
  for (let at = 0; at < total.extremes.length; at += 3) {
    const gain = (later.extremes[at] as number) - (total.extremes[at] as number);
    if (at % 6 === 0 ? gain < 0 : gain > 0) total.extremes.set(later.extremes.subarray(at, at + 3), at);
  }
}

export function readTally(tally: Tally, metrics: readonly string[], condition: number) {
  const exemplar = (at: number): Exemplar => {
    const [value = 0, seed = 0, episode = 0] = tally.extremes.subarray(at, at + 3);
    return { seed, episode, return: value };
  };
  return {
    series: (metric: string, paired = false) =>
      readSeries(tally.series, seriesAt(metrics.length, condition, metrics.indexOf(metric), paired)),
    outcome: (name: keyof typeof Outcome) => tally.outcomes[condition * OUTCOMES.length + Outcome[name]] as number,
    deaths: { deaths: deathsOf(tally, condition), span: tally.ticksPerPoint[condition] as number },
    worst: exemplar(condition * 6),
    best: exemplar(condition * 6 + 3),
  };
}
