// An assay as users write it: claims, each with a stimulus, the conditions that it is played under, and checks.

import * as z from "zod";
import { LIMITS } from "../config/limits.js";
import { choice, expecting, label, list, mapping, real, section, text, whole } from "../config/parsing.js";
import { drivesSchema } from "../connectome/drives.js";
import { cutSchema, LESION_KEYS } from "../connectome/lesions.js";
import { named, POPULATION_KEYS } from "../connectome/populations.js";
import { GRAPH_KEYS } from "../spiking/node/sources.js";
import { parametersSchema } from "../spiking/parameters.js";
import type { selectorSchema } from "../spiking/selector.js";

const steps = whole(1, LIMITS.spikingSteps);
const trials = whole(1, LIMITS.trials);
const bound = real(-Number.MAX_VALUE, Number.MAX_VALUE).optional();
const expression = z.union([text(), z.number().transform(String)]);

/** A claim's own make its condition `normal`. Another condition's drive takes the place of that one's, and lesions add up. */
const CONDITION_KEYS = {
  drive: drivesSchema.optional(),
  ...LESION_KEYS,
  /** Cuts as many of the edges `among` some as `like` names, of the nearest weights. */
  matched_cut: section({ like: cutSchema, among: cutSchema }).optional(),
  /** Puts the network in that body. A condition's keys go on top of the claim's. */
  hexapod: z.union([z.literal(true).transform(() => ({})), mapping("the body's keys")]).optional(),
};

const conditionSchema = section(CONDITION_KEYS);
export type ConditionSettings = z.output<typeof conditionSchema>;

const checkSchema = section({
  value: expression,
  at_least: bound,
  above: bound,
  at_most: bound,
  otherwise: choice(["null", "wrong_direction", "underpowered"]).nullish(),
  reason: text().optional(),
});
export type CheckSettings = z.output<typeof checkSchema>;

export const claimSchema = section({
  name: label(),
  steps: steps.optional(),
  trials: trials.optional(),
  ...CONDITION_KEYS,
  conditions: named(conditionSchema, "what it changes").default(new Map()),
  measures: named(expression, "an expression").default(new Map()),
  checks: list(checkSchema, 1, LIMITS.measures, "checks"),
});
export type ClaimSettings = z.output<typeof claimSchema>;

const row = z.record(z.string(), z.union([text(), z.number()], expecting("text or a number")));
const rows = list(row, 1, LIMITS.claims, "rows");

/** Rows of values; or several lists of rows, which are crossed. */
export const eachSchema = z.union([rows.transform((own) => [own]), z.array(rows)]).default([]);

export const assaySchema = section({
  version: z.literal(1).optional(),
  title: text().optional(),
  ...GRAPH_KEYS,
  parameters: parametersSchema,
  steps: steps.optional(),
  trials: trials.default(1),
  seed: whole(0, LIMITS.seed).default(0),
  ...POPULATION_KEYS,
  /** Each is checked once its rows are filled in. */
  claims: list(mapping("a claim's keys"), 1, LIMITS.claims, "claims"),
});

export type AssayConfig = Omit<z.input<typeof assaySchema>, "populations"> & {
  populations?: Record<string, z.input<typeof selectorSchema>>;
};
