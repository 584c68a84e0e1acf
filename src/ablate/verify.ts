// Checks a study: each training run, the holdout bundle, and that the results follow from those.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { differenceBetween } from "../store/difference.js";
import { MANIFEST_FILE } from "../store/manifest.js";
import { readVersioned } from "../store/stored-json.js";
import {
  collectFindings,
  type Findings,
  nearlyEqual,
  type VerifyOptions,
  verifyFolder,
} from "../store/verification.js";
import { HOLDOUT_FOLDER } from "../sweep/bundle/bundle.js";
import { differenceInPlans } from "../sweep/bundle/plan-file.js";
import { verifyBundle } from "../sweep/verify.js";
import { readCheckpoint } from "../train/checkpoint.js";
import { verifyTraining } from "../train/verify.js";
import { holdoutPlan, OUTCOMES } from "./comparison.js";
import { concludeAgain } from "./conclusion.js";
import { RESULTS_FILE, readStudy, runFolder, STUDY, STUDY_FILE, type StudyResult } from "./results.js";
import type { Subjects } from "./subjects.js";

/** Format 1 found intervals and verdicts in another way, and is held only to what both have. */
const withoutIntervals = ({ version: _, variants, claims, ...rest }: StudyResult) => ({
  ...rest,
  variants: variants.map((variant) => ({
    ...variant,
    ...Object.fromEntries(OUTCOMES.map((name) => [name, { values: variant[name].values, mean: variant[name].mean }])),
  })),
  claims: claims.map(({ claim, baselines }) => ({ claim, baselines })),
});

async function checkRuns(folder: string, subjects: Subjects) {
  const [problems, missing]: [string[], string[]] = [[], []];
  let files = 0;
  for (const { name, recipe } of subjects.study.variants)
    for (const [seed, { model }] of subjects.agentsOf(name).entries()) {
      const path = join(folder, runFolder(name, seed));
      if (!existsSync(path)) {
        missing.push(path);
        continue;
      }
      const found = await verifyTraining(path);
      files += found.files;
      problems.push(...found.problems);
      if (!found.ok) continue;
      const checkpoint = readCheckpoint(path);
      const difference = differenceBetween({ ...recipe, seed }, checkpoint.recipe);
      if (difference) problems.push(`${join(folder, STUDY_FILE)} is not what ${path} was trained by: ${difference}`);
      if (Buffer.compare(checkpoint.best, subjects.loader.models[model ?? ""] as Uint8Array) !== 0)
        problems.push(`${path} has another brain than the holdout bundle`);
    }
  return { problems, files, missing };
}

async function checkContents(folder: string, options: VerifyOptions): Promise<Findings> {
  const { study, version } = readStudy(folder);
  const isCurrent = version === STUDY.version;
  const comparable = isCurrent ? (whole: StudyResult) => whole : withoutIntervals;
  const path = join(folder, RESULTS_FILE);
  const stored = readVersioned(path, STUDY, (json) => comparable(json as unknown as StudyResult));
  const holdout = await verifyBundle(join(folder, HOLDOUT_FOLDER), options);
  if (!holdout.ok) return { problems: holdout.problems };
  const { bundle, subjects, result } = await concludeAgain(folder, study);
  const { problems, files, missing } = await checkRuns(folder, subjects);
  const oddPlan = differenceInPlans({ ...bundle.spec, plan: holdoutPlan(subjects) }, bundle.spec);
  if (oddPlan) problems.push(`${join(folder, STUDY_FILE)} is not what ${bundle.folder} was swept by: ${oddPlan}`);
  const difference = differenceBetween(stored, comparable(result), nearlyEqual);
  if (difference) problems.push(`${path} does not follow from the brains: ${difference}`);
  const notes = [...holdout.notes];
  if (missing.length > 0)
    notes.push(`${missing.length} of the training runs are not here to be checked, such as ${missing[0]}`);
  if (!isCurrent)
    notes.push(
      `the intervals and verdicts in ${path} are of format 1, and were not checked; salticid report gives the right ones`,
    );
  const { episodes, rerun_episodes, digest } = holdout;
  return { problems, notes, episodes, rerun_episodes, digest, ...(!isCurrent && { files: holdout.files + files + 2 }) };
}

/** Format 1 had no manifest of its own. */
export const verifyStudy = (folder: string, options: VerifyOptions) =>
  collectFindings(async () =>
    readStudy(folder).version === 1 && !existsSync(join(folder, MANIFEST_FILE))
      ? checkContents(folder, options)
      : verifyFolder(folder, STUDY, () => checkContents(folder, options)),
  );
