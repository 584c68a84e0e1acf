// A plan as users write it.

import * as z from "zod";
import { INTERVENTION_KEYS } from "../../config/interventions.js";
import { LIMITS } from "../../config/limits.js";
import { expecting, flag, label, mapping, ordered, section, text, whole } from "../../config/parsing.js";
import { WORLD_KEYS, type WorldConfig } from "../../config/world.js";
import { AGENT_KEYS, type AgentConfig } from "../../policies/node/loader.js";
import { type MeasureConfig, measureSchema } from "../../rollout/measure-schema.js";
import { SAMPLE_KEYS, type SampleConfig } from "./design.js";

export interface PlanConfig extends WorldConfig, AgentConfig {
  title?: string;
  /** Such as 7, "0..9999" or [1, "10..19"]. Ranges are inclusive; the default is "0..9999". */
  seeds?: string | number | bigint | readonly (string | number | bigint)[];
  /** Episodes of each seed, from number 0; 1 by default. */
  episodes?: number;
  /** Measures of your own, in the language of scenarios. */
  measures?: Record<string, MeasureConfig>;
  /** Whether to count each condition's ticks in each cell, by day and by night. */
  occupancy?: boolean;
  /** The world that every condition starts from. Its keys may also stand at the top level. */
  world?: WorldConfig;
  /** For any world keys, `policy`, `params`, `reflexes`, `sample_actions`, `lesion` and `interventions`: the values to cross. */
  grid?: Record<string, unknown>;
  /** Points spread over ranges of such keys. */
  sample?: SampleConfig;
  /** For each name, the keys that it changes. Only a Map keeps names that are numbers in order. */
  conditions?: Record<string, Record<string, unknown> | null> | Map<string | number, Record<string, unknown> | null>;
  /** What each condition is compared with: a condition's name, or values for some of the grid's keys. */
  control?: string | number | Record<string, unknown>;
}

const seed = z.union([z.string(), z.number()]);

const PLAN_KEYS = {
  $schema: text().optional(),
  title: text().optional().describe("The report's heading"),
  seeds: z
    .union([seed, z.array(seed)], expecting("seeds such as 0..9999"))
    .default("0..9999")
    .describe("Seeds and inclusive ranges of them"),
  episodes: whole(1, LIMITS.seed + 1)
    .default(1)
    .describe("Episodes of each seed"),
  ...AGENT_KEYS,
  occupancy: flag().default(false).describe("Whether to count each condition's ticks in each cell"),
};

/** World keys pass unchecked here: they are checked in each condition, once its changes are made. */
export const planSchema = section({
  ...Object.fromEntries(Object.keys(WORLD_KEYS).map((key) => [key, z.unknown().optional()])),
  world: mapping("a set of world keys").nullish(),
  ...PLAN_KEYS,
  measures: z.unknown().optional(),
  sample: z.unknown().optional(),
  grid: mapping("keys, each with a list of values").nullish(),
  conditions: ordered(
    mapping("the keys that this condition changes").nullable(),
    "names, each with the keys it changes",
  ).nullish(),
  control: z.union([label(), mapping("keys")]).optional(),
});

/** For editors. */
export function planJsonSchema(): object {
  const mapOrFile = z.union([WORLD_KEYS.map, z.string()]).optional();
  const keys = () => z.record(z.string(), z.unknown());
  const randomise = keys()
    .optional()
    .describe(WORLD_KEYS.randomise.description ?? "");
  const world = z.strictObject({ ...WORLD_KEYS, map: mapOrFile, randomise });
  const plan = world.extend({
    ...PLAN_KEYS,
    measures: z.record(z.string(), measureSchema).optional().describe("Names, each with a measure of your own"),
    sample: z
      .strictObject({ ...SAMPLE_KEYS, ranges: keys().describe(SAMPLE_KEYS.ranges.description ?? "") })
      .optional()
      .describe("Points spread over ranges of keys"),
    interventions: z
      .array(z.strictObject({ ...INTERVENTION_KEYS, silence: z.unknown().optional() }))
      .nullish()
      .describe(AGENT_KEYS.interventions.description ?? ""),
    grid: keys().nullish().describe("Keys, each with a list of values to cross"),
    conditions: z.record(z.string(), keys().nullable()).nullish().describe("Names, each with the keys that it changes"),
    control: z
      .union([text(), z.number(), keys()])
      .optional()
      .describe("A condition's name, or values for some of the grid's keys"),
    world: world.optional(),
  });
  return z.toJSONSchema(plan, { io: "input", reused: "ref" });
}
