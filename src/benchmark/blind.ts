// The best that can be done with no senses at all: a search among fixed lists of actions.

import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";
import { poolOf } from "../config/map-pool.js";
import type { World } from "../config/world.js";
import { PolicyKind } from "../engine/generated/layout.js";
import { registry } from "../registry/index.js";
import type { Policy } from "../rollout/policy.js";
import { valuesOf } from "../rollout/rows.js";
import { EpisodeRunner } from "../rollout/runner.js";
import { type Estimate, estimateMean } from "../stats/estimate.js";
import { momentsOf } from "../stats/moments.js";
import { SHARE } from "../stats/scale.js";
import { sumByUnit, unitMomentsOfSums } from "../stats/units.js";

/** Actions, by number, that are played in turn and then repeated. */
export type Script = readonly number[];

/** Turning on the spot does nothing for the blind that staying does not. */
const MOVES = registry.actions.indexOf("STAY") + 1;
const LONGEST_CYCLE = 4;
const LONGEST_SCRIPT = 128;
const LONGEST_RUN = 8;
const FINALISTS = 8;
const MUTATIONS = 600;
/** Episodes for a first look at a cycle, and for the rest of the search. */
const [GLANCE, TRIAL] = [32, 192];
/** The search has episodes of its own, so that the score of what it finds owes nothing to luck. */
const FIRST_SEARCH_SEED = 10 ** 9;

const cyclesOf = (length: number): Script[] =>
  length === 0
    ? [[]]
    : cyclesOf(length - 1).flatMap((rest) => Array.from({ length: MOVES }, (_, move) => [move, ...rest]));

export class BlindSearch {
  readonly #runner: EpisodeRunner;
  #script: Script = [];

  constructor(private readonly world: World) {
    const policy: Policy = {
      extensions: [],
      lanes: GLANCE,
      learns: false,
      cost: 1,
      install: ({ arrays: { actions } }) => ({
        kernel: { kind: PolicyKind.outside },
        act: (lanes) => {
          for (const { index, steps } of lanes) actions[index] = this.#script[steps % this.#script.length] as number;
        },
      }),
    };
    this.#runner = new EpisodeRunner([{ policy, lesion: [], world }]);
  }

  /** The best constant action, the best short cycle, and the best script that climbing from there leads to. */
  find(): Record<"constant" | "cycle" | "script", Script> {
    const best = (scripts: Script[], episodes: number, count = 1) =>
      scripts
        .map((script) => ({ script, merit: this.#merit(script, episodes) }))
        .sort((a, b) => b.merit - a.merit)
        .slice(0, count)
        .map(({ script }) => script);
    const [constant = []] = best(
      registry.actions.map((_, action) => [action]),
      TRIAL,
    );
    const cycles = Array.from({ length: LONGEST_CYCLE - 1 }, (_, length) => cyclesOf(length + 2)).flat();
    const [cycle = []] = best(best(cycles, GLANCE, FINALISTS), TRIAL);
    return { constant, cycle, script: this.#climb(cycle) };
  }

  /** On the episodes of the first seeds. */
  score(script: Script, episodes: number): Estimate {
    const rows = this.#play(script, 0, episodes);
    const [scores, { first = 0, size = 1 } = {}] = [valuesOf(rows, "score"), poolOf(this.world)];
    const sums = sumByUnit(
      scores,
      rows.map.map((seed) => seed - first),
      size,
    );
    return estimateMean({ values: momentsOf(scores), unit: "map", units: unitMomentsOfSums(sums) }, { range: SHARE });
  }

  /** A mutation makes a stretch of the script one straight run. */
  #climb(start: Script): Script {
    const random = mersenne(0);
    const below = (count: number) => uniformInt(random, 0, count - 1);
    const length = Math.min(LONGEST_SCRIPT, this.world.max_ticks);
    let script = Array.from({ length }, (_, at) => start[at % start.length] as number);
    let merit = this.#merit(script, TRIAL);
    for (let mutation = 0; mutation < MUTATIONS; mutation++) {
      const from = below(length);
      const other = [...script].fill(below(MOVES), from, from + 1 + below(LONGEST_RUN));
      const own = this.#merit(other, TRIAL);
      if (own >= merit) [script, merit] = [other, own];
    }
    return script;
  }

  #merit(script: Script, episodes: number): number {
    return momentsOf(valuesOf(this.#play(script, FIRST_SEARCH_SEED, episodes), "score")).mean;
  }

  #play(script: Script, firstSeed: number, length: number) {
    this.#script = script;
    const seed = Uint32Array.from({ length }, (_, index) => firstSeed + index);
    return this.#runner.play({ seed, episode: new Uint32Array(length) });
  }
}
