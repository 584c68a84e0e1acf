// Which of a policy's senses or modules a behaviour rests on, after Keinan et al. (2004).

import { LIMITS } from "../../config/limits.js";
import type { Change } from "../../config/overrides.js";
import { list, parse, section, text, whole } from "../../config/parsing.js";
import type { HeldPolicies } from "../../policies/node/loader.js";
import { type LoadedPlan, loadPlan, type PlanSource } from "../plan/load.js";
import { runnerOf } from "../plan/plan.js";
import { runSweep, type SweepOptions, type SweepResult } from "../sweep.js";
import { attributionPlan } from "./plan.js";
import type { Attribution } from "./tally.js";

export interface Factors {
  /** "senses" (the default), "modules", "signals", or any of those and the names of senses, signals and modules. */
  over?: string | readonly string[] | undefined;
  /** How many orders of the factors to sample. By default, 64 past ten factors, and otherwise every combination. */
  permutations?: number | undefined;
}

export type AttributeOptions = SweepOptions & Factors;
export type AttributeResult = SweepResult & Attribution;

const factorsSchema = section({
  over: list(text(), 1, LIMITS.factors, "factors"),
  permutations: whole(8, LIMITS.conditions).optional(),
});

export async function loadAttribution(
  source: PlanSource | undefined,
  { over = "senses", permutations }: Factors,
  flags: readonly Change[] = [],
  held?: HeldPolicies,
): Promise<LoadedPlan> {
  const given = parse(factorsSchema, { over: [over].flat(), permutations });
  const base = await loadPlan(source, flags, held, "0..999");
  const plan = attributionPlan(base.plan, given.over, given.permutations);
  return { plan, runner: runnerOf(plan) };
}

/** Plays every combination of lesions on the same episodes. The plan has one condition. */
export async function attribute(plan: PlanSource = {}, options: AttributeOptions = {}): Promise<AttributeResult> {
  const { over, permutations, ...rest } = options;
  return (await runSweep(await loadAttribution(plan, { over, permutations }), rest)) as AttributeResult;
}
