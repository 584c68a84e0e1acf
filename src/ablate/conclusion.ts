// Draws a study's conclusions from its brains and their holdout sweep.

import { join } from "node:path";
import { SalticidError } from "../errors.js";
import { meanOf } from "../stats/moments.js";
import { Bundle, HOLDOUT_FOLDER } from "../sweep/bundle/bundle.js";
import { summaryOf } from "../sweep/bundle/resume.js";
import type { Summary } from "../sweep/summary.js";
import { testAdmission } from "./admission.js";
import { successUnderNoise, testClaims } from "./claims.js";
import { compareVariants, holdoutMeans } from "./comparison.js";
import { matrixOf } from "./noise.js";
import { runProbes } from "./probes.js";
import { STUDY_FILE, STUDY_FORMAT, type StudyResult } from "./results.js";
import { type Study, trainedIn } from "./study.js";
import { runName, Subjects } from "./subjects.js";
import { FEWEST_RUNS } from "./verdict.js";

export function conclude(subjects: Subjects, summary: Summary): StudyResult {
  const { title, runs, analyses, variants } = subjects.study;
  const probes = analyses.includes("probes") || analyses.includes("admission") ? runProbes() : [];
  const holdoutMatrix = (metric: "survival" | "return") =>
    matrixOf((trained, noise) => meanOf(holdoutMeans(subjects, summary, trainedIn(trained), metric, noise)));
  return {
    ...STUDY_FORMAT,
    title,
    runs,
    underpowered: runs < FEWEST_RUNS,
    curriculum: variants[0]?.recipe.curriculum.map(({ name }) => name) ?? [],
    digest: summary.digest,
    variants: compareVariants(subjects, summary),
    probes,
    noise_matrix: analyses.includes("noise_matrix")
      ? {
          survival: holdoutMatrix("survival"),
          return: holdoutMatrix("return"),
          threat_scenarios: successUnderNoise(subjects),
        }
      : null,
    claims: [
      ...(analyses.includes("claims") ? testClaims(subjects) : []),
      ...(analyses.includes("admission") ? testAdmission(subjects, probes) : []),
    ],
  };
}

/** The holdout bundle holds every brain, so this needs no training run's folder. */
export async function concludeAgain(folder: string, study: Study) {
  const bundle = await Bundle.open(join(folder, HOLDOUT_FOLDER));
  const { conditions, models } = bundle.spec.plan;
  const subjects = new Subjects(study, (variant, run) => {
    const brain = models[conditions.find(({ name }) => name === runName(variant, run))?.model ?? ""];
    if (brain) return brain;
    throw new SalticidError(
      "BAD_FILE",
      `${join(folder, STUDY_FILE)} has ${runName(variant, run)}, which ${bundle.folder} lacks`,
    );
  });
  return { bundle, subjects, result: conclude(subjects, await summaryOf(bundle)) };
}
