// Survival curves, in a fixed number of points however long the episodes are.

export const CURVE_POINTS = 240;

/** Up to this many ticks a curve spans `max_ticks`. A longer limit may mean "until death", so the deaths decide. */
const LONGEST_FIXED = 4 * CURVE_POINTS;

/** Counts of deaths, with `span` ticks to each. */
export interface Deaths {
  deaths: Float64Array;
  span: number;
}

export interface SurvivalCurve {
  ticks_per_point: number;
  /** The share alive after tick 0, `ticks_per_point`, twice that, and so on. It is level from its last point on. */
  alive: number[];
}

/** Powers of two nest, so chunks that chose different ones can still be added exactly. */
export const ticksPerCurvePoint = (maxTicks: number, lastDeath: number) =>
  maxTicks <= LONGEST_FIXED
    ? Math.ceil(maxTicks / CURVE_POINTS)
    : 2 ** (32 - Math.clz32(Math.ceil(Math.max(1, lastDeath) / CURVE_POINTS) - 1));

/** Adds `later` to `total`, and gives the span that `total` then has. */
export function addDeaths(total: Deaths, later: Deaths): number {
  const span = Math.max(total.span, later.span);
  const earlier = { deaths: total.deaths.slice(), span: total.span };
  total.deaths.fill(0);
  for (const { deaths, span: own } of [earlier, later])
    for (let point = 0; point < CURVE_POINTS; point++)
      (total.deaths[Math.floor((point * own) / span)] as number) += deaths[point] as number;
  return span;
}

export function survivalCurve({ deaths, span }: Deaths, maxTicks: number, episodes: number): SurvivalCurve {
  const points = maxTicks <= LONGEST_FIXED ? Math.ceil(maxTicks / span) : deaths.findLastIndex((died) => died > 0) + 1;
  const alive = [1];
  let living = episodes;
  for (const died of deaths.subarray(0, points)) {
    living -= died;
    alive.push(living / episodes);
  }
  return { ticks_per_point: span, alive };
}
