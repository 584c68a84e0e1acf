// Picks the number of seeds that a wanted precision needs. The pilot has seeds of its own, so the sweep's size owes
// nothing to its results, and its intervals stay valid.

import { LIMITS } from "../config/limits.js";
import { spelling } from "../config/parsing.js";
import type { Range } from "../config/seeds.js";
import { ConfigError, didYouMean, quote } from "../errors.js";
import { metricsOf } from "../rollout/measures.js";
import type { Estimate } from "../stats/estimate.js";
import { Z_975 } from "../stats/student.js";
import { REVISION } from "./bundle/revisions.js";
import { makePass, type PassOptions } from "./pass.js";
import type { Plan } from "./plan/plan.js";
import { chunkSizeFor } from "./spans.js";
import type { Summary } from "./summary.js";

const FIRST_PILOT = 256;
/** A pilot grows until it is this share of the sweep, so that it meets the rare events that decide a spread. */
const PILOT_SHARE = 1 / 8;
/** For the pilot's own error. */
const MARGIN = 1.25;
/** Pilots count down from the last seed. */
const LAST_SWEPT = 2 ** 32 - 2 ** 29 - 1;

const estimatesOf = ({ conditions, factors = [] }: Summary, metric: string): [string, Estimate | undefined][] => [
  ...conditions.map(({ name, metrics }): [string, Estimate | undefined] => [name, metrics[metric]]),
  ...[...conditions, ...factors].map(({ name, effects }): [string, Estimate | undefined] => [
    `the effect of ${name}`,
    effects?.[metric],
  ]),
];

/** As a multiple of the pilot's. More seeds bring no more maps, so the part of a width that those cause stays. */
function growthFor({ low, high, sd, n, unit }: Estimate, wanted: number, name: string): number {
  // A value that never varies, or that no episode has, sets no size.
  if (low === null || high === null) return 0;
  const square = ((high - low) / 2) ** 2;
  const shrinking = unit === "map" ? Math.min(square, (Z_975 * (sd ?? 0)) ** 2 / n) : square;
  if (square - shrinking < wanted ** 2) return shrinking / (wanted ** 2 - (square - shrinking));
  if (shrinking > square / 4) return 8 / PILOT_SHARE;
  const floor = Math.sqrt(square - shrinking).toPrecision(2);
  throw new ConfigError(
    [],
    `expected more than ${floor}, which the pool's maps alone leave in ${name}, or a larger pool; got ${wanted}`,
  );
}

/** They start from the plan's first. `wanted` has the half-width of each measure's intervals. */
export async function seedsFor(plan: Plan, wanted: Record<string, number>, options: PassOptions): Promise<Range[]> {
  const [known, first] = [metricsOf(plan.measures), plan.seeds[0]?.[0] ?? 0];
  const targets = Object.entries(wanted).map(([typed, width]) => {
    const metric = known.find((name) => spelling(name) === spelling(typed));
    if (metric) return { metric, width };
    throw new ConfigError([], `expected a measure, got ${quote(typed)}; ${didYouMean(typed, known)}`);
  });
  const most = Math.min(LAST_SWEPT - first + 1, Math.floor(LIMITS.episodes / plan.episodes / plan.conditions.length));
  for (let size = FIRST_PILOT; ;) {
    const pilot = { ...plan, occupancy: false, seeds: [[LIMITS.seed - size + 1, LIMITS.seed]] as Range[] };
    const spec = { plan: pilot, shard: null, chunkSize: chunkSizeFor(pilot), transitions: false, revision: REVISION };
    const { summary } = await makePass(spec, options);
    const growth = targets
      .flatMap(({ metric, width }) =>
        estimatesOf(summary, metric).map(([name, own]) => (own ? growthFor(own, width, name) : 0)),
      )
      .reduce((largest, own) => Math.max(largest, own), 0);
    if (growth === 0) throw new ConfigError([], `expected a measure that varies, got none in a pilot of ${size} seeds`);
    const count = Math.max(30, Math.ceil(MARGIN * growth * size));
    if (count > most && size > FIRST_PILOT)
      throw new ConfigError([], `would need about ${count} seeds; expected at most ${most}`);
    if (PILOT_SHARE * count <= size && count <= most) return [[first, first + count - 1]];
    // An early guess can be far too high, as when no spider has died yet.
    size = Math.min(8 * size, Math.max(2 * size, Math.ceil(1.2 * PILOT_SHARE * count)));
  }
}
