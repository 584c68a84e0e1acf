// Tells apart policies whose text is the same, such as one network with two sets of weights, by what they do.

import { recordInto } from "../rollout/recording.js";
import { recordOf } from "../store/files.js";
import { type Plan, runnerOf } from "./plan/plan.js";

/** The episodes are shared among the conditions. Changing any of these makes unfinished bundles unresumable. */
const TRIAL = { episodes: 512, conditions: 16, ticks: 240 };

/** A hash of a policy's actions on fixed episodes of the conditions that use it, the same for every shard. */
export function behaviourOf({ conditions, models }: Plan, policy: string): string | undefined {
  const own = conditions.filter((condition) => condition.policy === policy);
  if (own.length === 0) return undefined;
  const tried = own
    .filter((_, at) => at % Math.ceil(own.length / TRIAL.conditions) === 0)
    .map(({ world, ...rest }) => ({ ...rest, world: { ...world, max_ticks: Math.min(world.max_ticks, TRIAL.ticks) } }));
  const seed = Uint32Array.from({ length: Math.ceil(TRIAL.episodes / tried.length) }, (_, at) => at);
  const actions = tried.map((): Uint8Array[] => []);
  runnerOf({ conditions: tried, models }).play({ seed, episode: new Uint32Array(seed.length) }, undefined, (index) => ({
    observers: [recordInto(actions[index] as Uint8Array[])],
  }));
  return recordOf(Buffer.concat(actions.flat())).sha256;
}
