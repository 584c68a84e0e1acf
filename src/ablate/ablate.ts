// Runs a study into a folder: trains what is not yet trained, sweeps every brain, and draws conclusions.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { loadConfig } from "../config/node/load.js";
import type { Change } from "../config/overrides.js";
import { isRecord, parse, respell, section, spelling } from "../config/parsing.js";
import { checkQueue } from "../jobs/jobs.js";
import { folderSchema, QUEUE_OPTIONS, RUN_OPTIONS } from "../jobs/options.js";
import { BEST_BRAIN, lookupsIn, shippedFile } from "../policies/node/loader.js";
import { differenceBetween } from "../store/difference.js";
import { OutputFolder } from "../store/folder.js";
import { readManifest } from "../store/manifest.js";
import { toJson } from "../store/stored-json.js";
import { BUNDLE, HOLDOUT_FOLDER } from "../sweep/bundle/bundle.js";
import { runnerOf } from "../sweep/plan/plan.js";
import { runSweep } from "../sweep/sweep.js";
import { TRAINING } from "../train/checkpoint.js";
import { TrainingRun } from "../train/run.js";
import { holdoutPlan } from "./comparison.js";
import { conclude } from "./conclusion.js";
import {
  isStudy,
  RESULTS_FILE,
  readStudy,
  runFolder,
  STUDY,
  STUDY_FILE,
  STUDY_FORMAT,
  type StudyResult,
} from "./results.js";
import { resolveStudy, type StudyConfig } from "./study.js";
import { runName, Subjects } from "./subjects.js";
import { type AblateOptions, trainAll } from "./training.js";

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
      // A study that leaves its number of runs to the default keeps the number that it began with.
      const runs = isStudy(out) &&
        isRecord(config) &&
        !("runs" in respell(config, ["runs"])) && { runs: readStudy(out).study.runs };
      const resolved = resolveStudy(runs ? { ...(config as object), ...runs } : config, lookups, changes);
      // Laying each run out finds the last mistakes now, and not hours in.
      for (const { recipe } of resolved.variants) new TrainingRun(recipe, lookups.loader.models);
      return { study: resolved, models: lookups.loader.models };
    },
  );
  await checkQueue(queue);
  const request = {
    kind: STUDY,
    writes: [RESULTS_FILE],
    inspect(refuse: (reason: string) => Error) {
      const held = readStudy(out);
      const difference = differenceBetween(held.study, study);
      if (difference) throw refuse(`holds a different study: ${difference}`);
      return held;
    },
    recognises: (_: string, bytes: Buffer) => bytes.includes(`"format": "${STUDY.format}"`),
  };
  return OutputFolder.use(out, request, async (folder) => {
    await folder.write(STUDY_FILE, `${JSON.stringify({ ...STUDY_FORMAT, study })}\n`);
    const runs = study.variants.flatMap(({ name, recipe }) =>
      Array.from({ length: study.runs }, (_, run) => ({
        name: runName(name, run),
        recipe: { ...recipe, seed: run },
        subfolder: runFolder(name, run),
      })),
    );
    await trainAll(
      runs.map((run) => ({ ...run, out: join(out, run.subfolder) })),
      models,
      options,
    );
    const subjects = new Subjects(study, (variant, run) =>
      readFileSync(join(out, runFolder(variant, run), BEST_BRAIN)),
    );
    const plan = holdoutPlan(subjects);
    const summary = await runSweep(
      { plan, runner: runnerOf(plan) },
      { out: join(out, HOLDOUT_FOLDER), threads, signal, queue, onNotice: options.onNotice },
    );
    const result = conclude(subjects, summary);
    await folder.write(RESULTS_FILE, toJson(result));
    const nested = Object.fromEntries(
      runs.map(({ subfolder }) => [subfolder, readManifest(join(out, subfolder), TRAINING)]),
    );
    await folder.finish({ digest: result.digest }, [RESULTS_FILE], {
      ...nested,
      [HOLDOUT_FOLDER]: readManifest(join(out, HOLDOUT_FOLDER), BUNDLE),
    });
    return result;
  });
}
