// A study's folder, and its conclusions as that keeps them.

import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { parse } from "../config/parsing.js";
import type { FolderKind } from "../store/manifest.js";
import { readVersioned } from "../store/stored-json.js";
import { readStoredRecipe } from "../train/stored-recipe.js";
import type { VariantResult } from "./comparison.js";
import type { NoiseMatrix } from "./noise.js";
import type { ProbeResult } from "./probes.js";
import type { Study } from "./study.js";
import type { Verdict } from "./verdict.js";

export const STUDY_FILE = "study.json";
export const RESULTS_FILE = "results.json";

export const STUDY_FORMAT = { format: "salticid study", version: 2 } as const;
export const STUDY: FolderKind = { ...STUDY_FORMAT, name: "study", marker: STUDY_FILE };

export const runFolder = (variant: string, run: number) => `runs/${variant}/${run}`;

export interface StudyResult {
  format: typeof STUDY_FORMAT.format;
  version: number;
  title: string;
  runs: number;
  underpowered: boolean;
  /** The scenarios whose starts the brains were trained on. */
  curriculum: string[];
  /** Of the holdout bundle. */
  digest: string;
  /** The control first, and the scripted policies last. */
  variants: VariantResult[];
  probes: ProbeResult[];
  noise_matrix: Record<"survival" | "return" | "threat_scenarios", NoiseMatrix> | null;
  claims: Verdict[];
}

export const isStudy = (folder: string) => existsSync(join(folder, STUDY_FILE));

const storedSchema = z.object({
  study: z.looseObject({
    title: z.string(),
    variants: z.array(z.object({ name: z.string().regex(/^\w[\w-]*$/), recipe: z.unknown() })).min(1),
    runs: z.int().min(1).max(1000),
    seeds: z.array(z.tuple([z.int(), z.int()])),
    scenario_episodes: z.int().min(1),
    analyses: z.array(z.string()),
  }),
});

export const readStudy = (folder: string): { study: Study; version: number } =>
  readVersioned(join(folder, STUDY_FILE), STUDY, (json) => {
    const { study } = parse(storedSchema, json);
    const variants = study.variants.map(({ name, recipe }) => ({ name, recipe: readStoredRecipe(recipe) }));
    return { study: { ...study, variants } as Study, version: json.version };
  });
