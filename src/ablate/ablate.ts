// Runs a study into a folder: trains what is not yet trained, sweeps every brain, and draws conclusions.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { loadConfig } from "../config/node/load.js";
import type { Change } from "../config/overrides.js";
import { parse, section, spelling } from "../config/parsing.js";
import { BEST_BRAIN, shippedFile } from "../policy/node/shelf.js";
import { claimFolder } from "../store/claim.js";
import { differenceBetween } from "../store/difference.js";
import { writeWhole } from "../store/files.js";
import { damagedFile } from "../sweep/bundle/bundle.js";
import { lookupsIn } from "../sweep/plan/load.js";
import { Player } from "../sweep/player.js";
import type { Summary } from "../sweep/summary.js";
import { checkQueue, folderSchema, QUEUE_OPTIONS, RUN_OPTIONS, runSweep } from "../sweep/sweep.js";
import { TrainingRun } from "../train/run.js";
import { testAdmission } from "./admission.js";
import { successUnderNoise, testClaims } from "./claims.js";
import { compareVariants, holdoutMeans, holdoutPlan } from "./comparison.js";
import { type AblateOptions, trainAll } from "./errands.js";
import { matrixOf } from "./noise.js";
import { runProbes } from "./probes.js";
import { HOLDOUT_FOLDER, RESULTS_FILE, STUDY_FILE, type StudyResult } from "./results.js";
import { resolveStudy, type Study, type StudyConfig, trainedIn } from "./study.js";
import { meanOf, Subjects } from "./subjects.js";

function conclude(subjects: Subjects, summary: Summary): StudyResult {
  const { title, runs, analyses, variants } = subjects.study;
  const probes = analyses.includes("probes") || analyses.includes("admission") ? runProbes() : [];
  const holdoutMatrix = (metric: "survival" | "return") =>
    matrixOf((trained, noise) => meanOf(holdoutMeans(subjects, summary, trainedIn(trained), metric, noise)));
  return {
    format: "salticid study",
    version: 1,
    title,
    runs,
    underpowered: runs < 3,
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

function requireSameStudy(path: string, study: Study, refuse: (reason: string) => Error): void {
  let held: unknown;
  try {
    held = JSON.parse(readFileSync(path, "utf8")).study;
  } catch (cause) {
    throw damagedFile(path, cause);
  }
  const difference = differenceBetween(held, study);
  if (difference) throw refuse(`holds a different study: ${difference}`);
}

/** `source` is a study, the path of a file that holds one, or the name of a shipped one. */
export async function ablate(
  source: StudyConfig | string,
  options: AblateOptions,
  flags: readonly Change[] = [],
): Promise<StudyResult> {
  const { out, threads, signal, queue } = parse(
    section({ ...RUN_OPTIONS, ...QUEUE_OPTIONS, out: folderSchema }),
    options,
  );
  const shipped = typeof source === "string" && /^\w+$/.test(source) && shippedFile(`studies/${spelling(source)}.yaml`);
  const { study, models } = await loadConfig(
    shipped && existsSync(shipped) ? shipped : source,
    flags,
    (config, folder, changes) => {
      const lookups = lookupsIn(folder);
      const resolved = resolveStudy(config, lookups, changes);
      // Laying each run out finds the last mistakes now, and not hours in.
      for (const { recipe } of resolved.variants) new TrainingRun(recipe, lookups.shelf.models);
      return { study: resolved, models: lookups.shelf.models };
    },
  );
  await checkQueue(queue);
  const path = join(out, STUDY_FILE);
  const isOurs = (name: string) => name === STUDY_FILE || name === RESULTS_FILE;
  const { release } = claimFolder(out, {
    what: "study",
    marker: STUDY_FILE,
    isOurs,
    inspect: (refuse) => requireSameStudy(path, study, refuse),
  });
  try {
    await writeWhole(path, `${JSON.stringify({ format: "salticid study", version: 1, study })}\n`);
    const folderOf = (variant: string, run: number) => join(out, "runs", variant, String(run));
    const errands = study.variants.flatMap(({ name, recipe }) =>
      Array.from({ length: study.runs }, (_, run) => ({
        name: `${name}, run ${run}`,
        recipe: { ...recipe, seed: run },
        out: folderOf(name, run),
      })),
    );
    await trainAll(errands, models, options);

    const subjects = new Subjects(study, (variant, run) => join(folderOf(variant, run), BEST_BRAIN));
    const plan = holdoutPlan(subjects);
    const summary = await runSweep(
      { plan, player: new Player(plan) },
      { out: join(out, HOLDOUT_FOLDER), threads, signal, queue, onNotice: options.onNotice },
    );
    const result = conclude(subjects, summary);
    await writeWhole(join(out, RESULTS_FILE), `${JSON.stringify(result, null, 1)}\n`);
    return result;
  } finally {
    release();
  }
}
