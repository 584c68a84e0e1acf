// A study: which variants to train, over how many seeds, and what to work out from them.

import * as z from "zod";
import { A4, VARIANTS } from "../brain/design.js";
import { LIMITS } from "../config/limits.js";
import { blameChange, type Change, changesIn, shareChanges, withChanges } from "../config/overrides.js";
import {
  choice,
  expecting,
  keysOf,
  label,
  list,
  mapping,
  ordered,
  parse,
  section,
  spelling,
  text,
  whole,
} from "../config/parsing.js";
import { NOISE_PRESETS } from "../config/presets.js";
import { parseSeeds, type Range } from "../config/seeds.js";
import { beneath, ConfigError, didYouMean, quote } from "../errors.js";
import type { Lookups } from "../policies/node/loader.js";
import { SCRIPTED } from "../policies/scripted.js";
import { canonicalJson } from "../registry/hash.js";
import { RECIPE_KEYS, type Recipe, type RecipeConfig, requireHoldout, resolveRecipe } from "../train/recipe.js";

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
      list(label(), 0, 1000, "variants"),
      ordered(mapping("the keys that it changes").nullable(), "names, each with the keys it changes"),
    ])
    .default([]),
  control: label().default(FULL),
  runs: whole(1, 1000).default(5),
  seeds: z.union([z.string(), z.number()], expecting("seeds such as 0..1999")).default("0..1999"),
  scenario_episodes: whole(1, LIMITS.scenarioEpisodes).default(48),
  analyses: list(choice(keysOf(ANALYSES)), 0, 4, "analyses").default([]),
};

export interface StudyConfig extends Omit<RecipeConfig, "seed" | "variant"> {
  title?: string;
  /** Names of variants, or names each with the recipe or world keys that it changes. */
  variants?:
    | readonly string[]
    | Record<string, Record<string, unknown> | null>
    | Map<string | number, Record<string, unknown> | null>;
  /** "modular_full" by default. */
  control?: string | number;
  /** Training seeds for each variant, from 0; 5 by default. */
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

/** Those that a variant may change too. The rest, such as `runs`, are the study's alone. */
const isOfRecipe = ({ keys: [key = ""] }: Change) => Object.hasOwn(SHARED_KEYS, key) || !Object.hasOwn(STUDY_KEYS, key);

/** A built-in variant's values replace the study's own for its brain. Its lists add to them, in the recipe. */
function withBuiltIn(changes: Change[]): Change[] {
  const chosen = changes.find(({ keys }) => keys.join() === "variant");
  if (!chosen) return changes;
  const own = changesIn({ brain: VARIANTS[spelling(String(chosen.value))] ?? {} });
  const values = own.filter(({ value }) => typeof value !== "object");
  return [...values.map((change) => ({ ...change, origin: chosen.origin })), ...changes];
}

/** The noise matrix names its rows by the noise that each was trained in, and the first is "none". */
function requireQuiet({ worlds }: Recipe, analyses: readonly Analysis[]): void {
  const needy = analyses.find((analysis) => analysis === "noise_matrix" || analysis === "claims");
  if (needy && worlds.some(({ noise }) => canonicalJson(noise) !== canonicalJson(NOISE_PRESETS.none)))
    throw new ConfigError(
      ["world", "noise"],
      `expected none, as the analysis ${needy} sets each level of noise itself`,
    );
}

export function resolveStudy(config: unknown, lookups: Lookups, flags: readonly Change[] = []): Study {
  const { title, variants, control, runs, seeds, scenario_episodes, analyses, ...shared } = parse(
    section(STUDY_KEYS),
    withChanges(
      config,
      flags.filter((flag) => !isOfRecipe(flag)),
    ),
  );
  const own = Array.isArray(variants) ? new Map(variants.map((name) => [name, null])) : variants;
  const names = [...new Set([control, ...own.keys(), ...analyses.flatMap((analysis) => ANALYSES[analysis])])];
  const ofRecipe = flags.filter(isOfRecipe);
  const reserved = ofRecipe.find(({ keys }) => keys[0] === "seed" || keys[0] === "variant");
  if (reserved) throw new ConfigError(reserved.origin, "is set by the study for each run; expected runs or variants");
  requireQuiet(resolveRecipe(withChanges(shared, ofRecipe, RECIPE_KEYS), lookups), analyses);
  const changesOf = (name: string): Change[] => {
    const place = own.has(name) ? ["variants", Array.isArray(variants) ? variants.indexOf(name) : name] : ["control"];
    const isScript = SCRIPTED.some((script) => script === name);
    const isKnown = Object.hasOwn(NAMED_CHANGES, name);
    if (!/^[a-z0-9][a-z0-9_-]{0,63}$/.test(name) || isScript || isKnown === Boolean(own.get(name))) {
      const problem =
        isKnown || isScript
          ? "is the name of a built-in variant or policy; expected a new name for other changes"
          : own.get(name)
            ? `expected a name of small letters, digits, _ and -, got ${quote(name)}`
            : `expected a built-in variant, or keys to change, got ${quote(name)}; ${didYouMean(name, Object.keys(NAMED_CHANGES))}`;
      throw new ConfigError(place, problem);
    }
    const changes = changesIn(own.get(name) ?? NAMED_CHANGES[name] ?? {}, place);
    const seed = changes.find(({ keys }) => keys[0] === "seed");
    if (seed) throw new ConfigError(seed.origin, "is the number of each run; expected no seed in a variant");
    return withBuiltIn(changes);
  };
  const resolveVariant = (changes: Change[]): Recipe => {
    const recipe = withChanges({ ...shared, variant: FULL }, changes, RECIPE_KEYS);
    try {
      return resolveRecipe(recipe, lookups);
    } catch (error) {
      throw (error instanceof ConfigError && blameChange(changes, error)) || error;
    }
  };
  const changes = shareChanges(ofRecipe, names.map(changesOf));
  const resolved = names.map((name, index) => ({ name, recipe: resolveVariant(changes[index] ?? []) }));
  const holdout = beneath(["seeds"], () => requireHoldout(parseSeeds(seeds)));
  return { title: title ?? "An ablation study", variants: resolved, runs, seeds: holdout, scenario_episodes, analyses };
}
