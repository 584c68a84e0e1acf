// A study's conclusions, as its folder keeps them.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SalticidError } from "../errors.js";
import type { VariantResult } from "./comparison.js";
import type { NoiseMatrix } from "./noise.js";
import type { ProbeResult } from "./probes.js";
import type { Verdict } from "./verdict.js";

export const STUDY_FILE = "study.json";
export const RESULTS_FILE = "results.json";
/** An ordinary bundle. */
export const HOLDOUT_FOLDER = "holdout";

export interface StudyResult {
  format: "salticid study";
  version: 1;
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

const isStudy = (folder: string) => existsSync(join(folder, STUDY_FILE));

/** A study's bundle, or else the folder itself. */
export const bundleIn = (folder: string) => (isStudy(folder) ? join(folder, HOLDOUT_FOLDER) : folder);

export function readStudyResult(folder: string): StudyResult | undefined {
  if (!isStudy(folder)) return undefined;
  const path = join(folder, RESULTS_FILE);
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch (cause) {
    throw new SalticidError("BAD_FILE", `${path} is missing or damaged; run the study's command again`, { cause });
  }
}
