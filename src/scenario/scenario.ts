// A scenario: a world with a start state, and checks on what happens in it.

import * as z from "zod";
import { expecting, label, mapping, ordered, section, text } from "../config/parsing.js";
import type { World } from "../config/world.js";
import { expressionSchema, type MeasureConfig, measureSchema } from "../rollout/measure-schema.js";

const named = <T extends z.ZodType>(value: T, what: string) =>
  z.record(z.string(), value, expecting(`names, each with ${what}`));
const world = mapping("a set of world keys").default({});
const measures = named(measureSchema, "a measure").default({});
const checks = named(expressionSchema, "an expression").optional();

export const scenarioFileSchema = section({
  version: z.literal(1, expecting("1, the only version so far")).optional(),
  suite: text().default("custom"),
  world,
  measures,
  scenarios: ordered(
    section({ based_on: label().optional(), world, measures, checks, brain_checks: checks }),
    "names, each with a scenario",
  ),
});

export interface Scenario {
  name: string;
  suite: string;
  world: World;
  /** All that its checks can name. */
  measures: Record<string, MeasureConfig>;
  /** Its own measures, whose means are reported. */
  reported: string[];
  checks: Record<string, string>;
  /** These apply only to a brain with valences. */
  brain_checks: Record<string, string>;
}
