// All that is kept of a span of episodes, and the playing of it.

import { SalticidError } from "../errors.js";
import { policyOf } from "../policies/agent.js";
import { countInto, newOccupancy } from "../rollout/occupancy.js";
import type { Observer } from "../rollout/policy.js";
import { actionsIn, type Recording, recordInto, recordingOf } from "../rollout/recording.js";
import { type Episodes, joinRows, type Rows } from "../rollout/rows.js";
import type { EpisodeRunner } from "../rollout/runner.js";
import type { Condition, Plan } from "./plan/plan.js";
import { episodesIn, type Span } from "./spans.js";

/** The lists are by condition. */
export interface Chunk {
  rows: Rows;
  /** Only of the conditions that run a user's code. */
  recordings: (Recording | undefined)[];
  /** Empty unless the plan asks for it. */
  occupancy: Float64Array[];
}

export const runsCode = ({ conditions, models }: Plan) =>
  conditions.map((condition) => policyOf(condition, models).isCode === true);

export interface PlayOptions {
  /** The conditions to play; all by default. */
  chosen?: number[];
  /** Whether to keep the actions of users' code. */
  record?: boolean | undefined;
  /** Actions to take in its place. */
  recordings?: Chunk["recordings"] | undefined;
}

export async function playChunk(
  plan: Plan,
  runner: EpisodeRunner,
  episodes: Episodes,
  options: PlayOptions = {},
): Promise<Chunk> {
  const { chosen = [...plan.conditions.keys()], record, recordings } = options;
  const { length } = episodes.seed;
  const measurer =
    plan.measures.own.length > 0
      ? (await import("./own-measures.js")).measurerOf(plan, length * chosen.length)
      : undefined;
  const isRecorded = record ? runsCode(plan) : [];
  const actions = chosen.map((index) => (isRecorded[index] ? ([] as Uint8Array[]) : undefined));
  const occupancy = plan.occupancy
    ? chosen.map((index) => newOccupancy((plan.conditions[index] as Condition).world))
    : [];
  const rows = runner.play(episodes, chosen, (index, at) => {
    const [each, counts] = [actions[at], occupancy[at]];
    const observers = [
      measurer?.observerFrom(at * length),
      each && recordInto(each),
      counts && countInto(counts, (plan.conditions[index] as Condition).world),
    ];
    return {
      observers: observers.filter((observer): observer is Observer => Boolean(observer)),
      recording: recordings?.[index],
    };
  });
  if (measurer) rows.own = measurer.columns;
  return { rows, recordings: actions.map((each) => each && recordingOf(episodes, each)), occupancy };
}

export function addOccupancy(total: Float64Array[], later: readonly Float64Array[]): void {
  for (const [condition, counts] of later.entries())
    total[condition] = total[condition]?.map((count, at) => count + (counts[at] as number)) ?? counts;
}

/** Joins consecutive spans, whose episodes are `episodes`. */
export function joinChunks(pieces: readonly Chunk[], episodes: Episodes, conditions: number): Chunk {
  const [first] = pieces as [Chunk];
  if (pieces.length === 1) return first;
  const occupancy: Float64Array[] = [];
  for (const piece of pieces) addOccupancy(occupancy, piece.occupancy);
  const recordings = first.recordings.map(
    (own, index) =>
      own &&
      recordingOf(
        episodes,
        pieces.flatMap((piece) => actionsIn(piece.recordings[index] as Recording)),
      ),
  );
  return {
    rows: joinRows(
      pieces.map(({ rows }) => rows),
      conditions,
    ),
    recordings,
    occupancy,
  };
}

/** Enough to show most impurity, and little beside any sweep. */
const TRIED = { episodes: 16, batched: 128, conditions: 16 };

/** Plays a few episodes twice under users' code, the second time backwards, and refuses code that acts differently. */
export function requirePurity(plan: Plan, runner: EpisodeRunner, { first, end }: Span): void {
  const coded = runsCode(plan).flatMap((isCode, index) => (isCode ? index : []));
  for (const index of coded.filter((_, at) => at % Math.ceil(coded.length / TRIED.conditions) === 0)) {
    // A batched policy also meets other neighbours the second time, which shows one whose rows affect each other.
    const isBatched = runner.lanesOf(index) > 1;
    const forwards = episodesIn(plan, {
      first,
      end: Math.min(end, first + (isBatched ? TRIED.batched : TRIED.episodes)),
    });
    const repeated = Math.ceil(forwards.seed.length / (isBatched ? 2 : 1));
    const backwards = {
      seed: forwards.seed.slice(0, repeated).reverse(),
      episode: forwards.episode.slice(0, repeated).reverse(),
    };
    const [once = [], again = []] = [forwards, backwards].map((episodes) => {
      const each: Uint8Array[] = [];
      runner.play(episodes, [index], () => ({ observers: [recordInto(each)] }));
      return each;
    });
    for (const [row, actions] of once.slice(0, repeated).entries()) {
      const tick = actions.findIndex((action, at) => action !== again.at(-1 - row)?.[at]);
      if (tick >= 0)
        throw impure(
          plan.conditions[index] as Condition,
          `seed ${forwards.seed[row]}, episode ${forwards.episode[row]} took another action at tick ${tick}`,
        );
    }
  }
}

export const impure = ({ policy }: Condition, evidence: string) =>
  new SalticidError(
    "POLICY_FAILED",
    `${policy} is not a pure function: ${evidence} when it was played again; expected no state that outlasts a life, and no random numbers but those that it is given`,
  );
