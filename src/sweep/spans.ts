// Cuts a sweep into chunks and shards.
//
// A plan's episodes are numbered seed by seed. A chunk is a span of those numbers, played under
// every condition, so that pairs always meet in one place. Where chunks fall depends only on the
// plan, which is why sums come out the same on any number of threads.

import { countSeeds } from "../config/seeds.js";
import { Outcome } from "../engine/generated/layout.js";
import { quote, SalticidError } from "../errors.js";
import { policyOf } from "../policies/agent.js";
import { decodeCode, isCode } from "../policies/code.js";
import { type Condition, lifetimeOfCondition, type Plan, runnerOf } from "./plan/plan.js";

/** From `first` up to, but not including, `end`. */
export interface Span {
  first: number;
  end: number;
}

/** Number `index`, from 1, of `count`. */
export interface Shard {
  index: number;
  count: number;
}

// A chunk is a second or two of work at most, and small sweeps are still spread over many cores.
const MOST_TICKS = 8e6;
const FEWEST_TICKS = 5e5;
const MOST_ROWS = 65_536;
const EPISODES_PER_LANE = 16;
const WANTED_CHUNKS = 64;
const MOST_CHUNKS = 2 ** 21;

export const episodesOf = (plan: Plan) => countSeeds(plan.seeds) * plan.episodes;

/** The most that one episode can cost over all the conditions, in steps of the world. */
export const ticksPerEpisode = ({ conditions, models }: Plan) =>
  conditions.reduce((sum, condition) => sum + condition.world.max_ticks * policyOf(condition, models).cost, 0);

/** A limit past this may mean "until death", and then says nothing of what an episode costs. */
const LONGEST_TRUSTED = 2000;
const PILOT = { episodes: 16, ticks: 100_000 };

/** Like `ticksPerEpisode`, but from playing the plan's first few episodes where the limit is long. */
function likelyTicksPerEpisode(plan: Plan): number {
  const { models } = plan;
  const long = plan.conditions.filter(({ world }) => world.max_ticks > LONGEST_TRUSTED);
  const brief = ticksPerEpisode({
    ...plan,
    conditions: plan.conditions.filter(({ world }) => world.max_ticks <= LONGEST_TRUSTED),
  });
  const count = Math.min(PILOT.episodes, Math.floor(episodesOf(plan) / 4));
  if (long.length === 0 || count === 0) return ticksPerEpisode(plan);
  const conditions = long.map((own) => {
    const affordable = Math.max(LONGEST_TRUSTED, Math.floor(PILOT.ticks / policyOf(own, models).cost));
    return { ...own, world: { ...own.world, max_ticks: Math.min(own.world.max_ticks, affordable) } };
  });
  const rows = runnerOf({ conditions, models }).play(episodesIn(plan, { first: 0, end: count }));
  return (rows.ticks as Int32Array).reduce((sum, ticks, row) => {
    const own = long[Math.floor(row / count)] as Condition;
    // A spider that outlasts the pilot is assumed to last.
    return (
      sum +
      ((rows.outcome[row] === Outcome.survived ? own.world.max_ticks : ticks) * policyOf(own, models).cost) / count
    );
  }, brief);
}

/** Writing a step out takes about this many times as long as playing it. */
export const RECORDING_COST = 16;

/** A life is never split, and so neither is a seed that has any. */
const hasLives = ({ conditions, models }: Plan) =>
  conditions.some((condition) => lifetimeOfCondition(condition, models) > 1);

export function chunkSizeFor(plan: Plan, transitions = false): number {
  const ticks = likelyTicksPerEpisode(plan) * (transitions ? RECORDING_COST : 1);
  const budget = Math.min(MOST_TICKS, Math.max(FEWEST_TICKS, (episodesOf(plan) * ticks) / WANTED_CHUNKS));
  // Each condition has a fixed cost in every chunk, which a few episodes outweigh.
  const wanted = Math.min(
    Math.max(budget / ticks, Math.min(16, MOST_TICKS / ticks)),
    MOST_ROWS / plan.conditions.length,
  );
  // Lanes stand idle while a chunk's last episodes end, so a wide policy needs many episodes to each.
  const wide = Math.max(1, ...Object.values(plan.models).map((bytes) => (isCode(bytes) ? decodeCode(bytes).lanes : 1)));
  const filling = wide > 1 ? Math.min(EPISODES_PER_LANE * wide, (8 * MOST_ROWS) / plan.conditions.length) : 1;
  // Likewise a brain's, under each of many conditions. Its episodes are dear, so filling the lanes once has to do.
  const lanes = plan.conditions.reduce(
    (most, own) => Math.max(most, own.model ? policyOf(own, plan.models).lanes : 1),
    1,
  );
  const fillingOnce =
    wide === 1 && lanes * plan.conditions.length <= MOST_ROWS && lanes * ticks <= MOST_TICKS ? lanes : 1;
  const size = Math.max(
    Math.floor(wanted),
    Math.floor(filling),
    fillingOnce,
    Math.ceil(episodesOf(plan) / MOST_CHUNKS),
  );
  if (size >= plan.episodes) return size - (size % plan.episodes);
  return hasLives(plan) ? plan.episodes : size;
}

export function parseShard(text: string): Shard {
  const [, index = 0, count = 0] = (/^\s*(\d{1,7})\s*\/\s*(\d{1,7})\s*$/.exec(text) ?? []).map(Number);
  if (index >= 1 && index <= count) return { index, count };
  throw new SalticidError("BAD_ARGUMENT", `shard: expected K/N with K from 1 to N, such as 3/8, got ${quote(text)}`);
}

/** Shards are as even as they can be, and take whole seeds wherever there are enough to go round. */
export function spanOf(plan: Plan, shard: Shard | null): Span {
  const total = episodesOf(plan);
  if (!shard) return { first: 0, end: total };
  const [most, each] = hasLives(plan) ? [countSeeds(plan.seeds), "seed"] : [total, "episode"];
  if (shard.count > most)
    throw new SalticidError(
      "BAD_ARGUMENT",
      `shard: expected at most ${most} shards, one for each ${each}, got ${shard.count}`,
    );
  const grain = countSeeds(plan.seeds) >= shard.count ? plan.episodes : 1;
  const boundary = (index: number) => grain * Number((BigInt(total / grain) * BigInt(index)) / BigInt(shard.count));
  return { first: boundary(shard.index - 1), end: boundary(shard.index) };
}

/** The whole sweep's chunks, as far as they lie in `span`. */
export function* chunksOf({ first, end }: Span, size: number): Generator<Span> {
  for (let start = first - (first % size); start < end; start += size) {
    yield { first: Math.max(first, start), end: Math.min(end, start + size) };
  }
}

/** The seed and episode of each number in a span. */
export function episodesIn(plan: Plan, { first, end }: Span): { seed: Uint32Array; episode: Uint32Array } {
  const seed = new Uint32Array(end - first);
  const episode = new Uint32Array(end - first);
  let rangeStart = 0;
  for (const [firstSeed, lastSeed] of plan.seeds) {
    const rangeEnd = rangeStart + (lastSeed - firstSeed + 1) * plan.episodes;
    for (let number = Math.max(first, rangeStart); number < Math.min(end, rangeEnd); number++) {
      seed[number - first] = firstSeed + Math.floor((number - rangeStart) / plan.episodes);
      episode[number - first] = number % plan.episodes;
    }
    rangeStart = rangeEnd;
  }
  return { seed, episode };
}

/** The inverse of `episodesIn`; −1 for an episode that the plan does not have. */
export function numberOf({ seeds, episodes }: Pick<Plan, "seeds" | "episodes">, seed: number, episode: number): number {
  const at = seeds.findIndex(([first, last]) => first <= seed && seed <= last);
  if (at < 0 || episode >= episodes) return -1;
  return (countSeeds(seeds.slice(0, at)) + seed - (seeds[at]?.[0] ?? 0)) * episodes + episode;
}
