// Loads a plan from a file or an object.

import { loadConfig } from "../../config/node/load.js";
import { type Change, withChanges } from "../../config/overrides.js";
import { isRecord, respell } from "../../config/parsing.js";
import { type HeldPolicies, lookupsIn } from "../../policies/node/loader.js";
import type { EpisodeRunner } from "../../rollout/runner.js";
import { type Plan, runnerOf } from "./plan.js";
import { resolvePlan } from "./resolve.js";
import type { PlanConfig } from "./schema.js";

/** A plan, or the path of a YAML or JSON file that holds one. */
export type PlanSource = PlanConfig | string;

export interface LoadedPlan {
  plan: Plan;
  /** Building it is the last of the checks, so it may as well be used. */
  runner: EpisodeRunner;
}

/** These keys change the plan itself, and the rest each of its conditions. */
const isOfPlan = ({ keys }: Change) => ["seeds", "episodes", "measures", "occupancy", "sample"].includes(keys[0] ?? "");

export const loadPlan = (
  source: PlanSource = {},
  flags: readonly Change[] = [],
  held?: HeldPolicies,
  usualSeeds?: string,
): Promise<LoadedPlan> =>
  loadConfig(source, flags, (config, folder, rebased) => {
    // A held policy's name is no path, even where a file has that name.
    const changes = rebased.map((change, at) =>
      held?.has(flags[at]?.value as string) ? (flags[at] as Change) : change,
    );
    const isUnseeded = usualSeeds && isRecord(config) && respell(config, ["seeds"]).seeds === undefined;
    const merged = withChanges(isUnseeded ? { ...config, seeds: usualSeeds } : config, changes.filter(isOfPlan));
    const { plan, blame } = resolvePlan(
      merged,
      lookupsIn(folder, held),
      changes.filter((change) => !isOfPlan(change)),
    );
    return { plan, runner: runnerOf(plan, { onBadWorld: blame }) };
  });
