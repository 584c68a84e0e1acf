// A study: which variants to train, over how many seeds, and what to work out from them.

import * as z from "zod";
import { A4, VARIANTS } from "../brain/design.js";
import { LIMITS } from "../config/limits.js";
import { blameChange } from "../config/node/load.js";
import { flattenKeys } from "../config/overrides.js";
import { choice, expecting, keysOf, list, parse, section, text, whole } from "../config/parsing.js";
import { NOISE_PRESETS } from "../config/presets.js";
import { parseSeeds, type Range } from "../config/seeds.js";
import { beneath, ConfigError, didYouMean, quote } from "../errors.js";
import { SCRIPTED } from "../policy/agent.js";
import type { Lookups } from "../sweep/plan/plan.js";
import {
  applyChanges,
  RECIPE_KEYS,
  type Recipe,
  type RecipeConfig,
  requireHoldout,
  resolveRecipe,
} from "../train/recipe.js";

export const FULL = "modular_full";
export const NOISE_LEVELS = keysOf(NOISE_PRESETS);

/** The variant that is A4 trained under a level of noise. */
export const trainedIn = (noise: string) => (noise === "none" ? FULL : `trained_in_${noise}_noise`);

/** Each analysis, and the variants that it needs. */
const ANALYSES = {
  probes: [],
  noise_matrix: NOISE_LEVELS.map(trainedIn),
  claims: [
    ...NOISE_LEVELS.map(trainedIn),
    "no_privileged_inputs",
    "modular_recurrent",
    "drop_visual_cortex",
    "drop_sensory_cortex",
  ],
  admission: [FULL, "three_center_modular", "four_center_modular", ...A4.map((name) => `drop_${name}`)],
};

export type Analysis = keyof typeof ANALYSES;

const NAMED_CHANGES: Record<string, object> = {
  ...Object.fromEntries(NOISE_LEVELS.map((noise) => [trainedIn(noise), { noise }])),
  ...Object.fromEntries(Object.keys(VARIANTS).map((variant) => [variant, { variant }])),
};

const { seed: _, variant: __, ...SHARED_KEYS } = RECIPE_KEYS;

export const STUDY_KEYS = {
  ...Object.fromEntries(keysOf(SHARED_KEYS).map((key) => [key, z.unknown().optional()])),
  steps: RECIPE_KEYS.steps.unwrap().default(5_000_000),
  title: text().optional(),
  variants: z
    .union([
      list(text(), 0, 1000, "variants"),
      z.record(z.string(), z.record(z.string(), z.unknown(), expecting("the keys that it changes")).nullable()),
    ])
    .default([]),
  control: text().default(FULL),
  runs: whole(1, 1000).default(3),
  seeds: z.union([z.string(), z.number()], expecting("seeds such as 0..1999")).default("0..1999"),
  scenario_episodes: whole(1, LIMITS.scenarioEpisodes).default(48),
  analyses: list(choice(keysOf(ANALYSES)), 0, 4, "analyses").default([]),
};

export interface StudyConfig extends Omit<RecipeConfig, "seed" | "variant"> {
  title?: string;
  /** Names of variants, or names each with the recipe or world keys that it changes. */
  variants?: readonly string[] | Record<string, Record<string, unknown> | null>;
  /** "modular_full" by default. */
  control?: string;
  /** Training seeds for each variant, from 0; 3 by default. */
  runs?: number;
  /** Holdout seeds; "0..1999" by default. */
  seeds?: string | number;
  scenario_episodes?: number;
  analyses?: readonly Analysis[];
}

export interface Study {
  title: string;
  /** The control comes first. Each recipe is that of run 0. */
  variants: { name: string; recipe: Recipe }[];
  runs: number;
  seeds: Range[];
  scenario_episodes: number;
  analyses: Analysis[];
}

export function resolveStudy(config: unknown, lookups: Lookups): Study {
  const { title, variants, control, runs, seeds, scenario_episodes, analyses, ...shared } = parse(
    section(STUDY_KEYS),
    config,
  );
  resolveRecipe(shared, lookups);
  const own = Array.isArray(variants) ? Object.fromEntries(variants.map((name) => [name, null])) : variants;
  const names = [...new Set([control, ...Object.keys(own), ...analyses.flatMap((analysis) => ANALYSES[analysis])])];
  const resolveVariant = (name: string): Recipe => {
    const place = Object.hasOwn(own, name)
      ? ["variants", Array.isArray(variants) ? variants.indexOf(name) : name]
      : ["control"];
    const isScript = SCRIPTED.some((script) => script === name);
    const isKnown = Object.hasOwn(NAMED_CHANGES, name);
    if (!/^[a-z0-9][a-z0-9_-]{0,63}$/.test(name) || isScript || isKnown === Boolean(own[name])) {
      const problem =
        isKnown || isScript
          ? "is the name of a built-in variant or policy; expected a new name for other changes"
          : own[name]
            ? `expected a name of small letters, digits, _ and -, got ${quote(name)}`
            : `expected a built-in variant, or keys to change, got ${quote(name)}; ${didYouMean(name, Object.keys(NAMED_CHANGES))}`;
      throw new ConfigError(place, problem);
    }
    const changes = flattenKeys(own[name] ?? NAMED_CHANGES[name] ?? {}).map(({ keys, path, value }) => ({
      keys,
      value,
      origin: [...place, ...path],
    }));
    try {
      return resolveRecipe(applyChanges(shared, changes), lookups);
    } catch (error) {
      throw (error instanceof ConfigError && blameChange(changes, error)) || error;
    }
  };
  const resolved = names.map((name) => ({ name, recipe: resolveVariant(name) }));
  const holdout = beneath(["seeds"], () => requireHoldout(parseSeeds(seeds)));
  return { title: title ?? "An ablation study", variants: resolved, runs, seeds: holdout, scenario_episodes, analyses };
}
