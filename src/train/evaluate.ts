// Compares a brain with the scripted policies on holdout episodes. It writes nothing to the brain.

import { type Change, changeResolved } from "../config/overrides.js";
import { WORLD_KEYS } from "../config/world.js";
import { beneath, ConfigError } from "../errors.js";
import { PolicyLoader } from "../policies/node/loader.js";
import { loadPlan } from "../sweep/plan/load.js";
import type { PlanConfig } from "../sweep/plan/schema.js";
import { runSweep, type SweepOptions, type SweepResult } from "../sweep/sweep.js";
import { requireHoldout } from "./recipe.js";

export interface EvaluateOptions extends Omit<SweepOptions, "shard" | "transitions"> {
  /** "0..9999" by default. */
  seeds?: string | undefined;
}

/** The world is the first that the brain was trained in. Where its file names none, the title says so. */
export async function evaluate(
  brain: string,
  options: EvaluateOptions = {},
  changes: readonly Change[] = [],
): Promise<SweepResult> {
  const { seeds, ...rest } = options;
  const loader = new PolicyLoader();
  const agent = beneath(["brain"], () => loader.find(brain));
  const found = loader.brainOf(agent);
  if (!found) throw new ConfigError(["brain"], `expected a brain, got ${agent.policy}`);
  const ofWorld = changes.filter(({ keys }) => Object.hasOwn(WORLD_KEYS, keys[0] ?? ""));
  const own = found.history?.holdout_worlds[0] ?? found.world;
  const world = changeResolved(own ?? {}, ofWorld);
  const policies = { brain, forager: "forager", stay: "stay", random: "random" };
  const conditions = Object.fromEntries(Object.entries(policies).map(([name, policy]) => [name, { policy }]));
  const where = own ? "on holdout episodes" : "in the default world, as it records none of its own";
  const config = { title: `${agent.policy} ${where}`, seeds, world, conditions, control: "forager" };
  const loaded = await loadPlan(config as PlanConfig, changes);
  beneath(["seeds"], () => requireHoldout(loaded.plan.seeds));
  return runSweep(loaded, rest);
}
