// Earns each task's certificate afresh: trains its brains, plays them on the test layouts, and searches for a free score.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type AblateOptions, trainAll } from "../ablate/training.js";
import { parse, section } from "../config/parsing.js";
import { LEVELS, TASKS, type TaskName } from "../config/tasks.js";
import { checkQueue } from "../jobs/jobs.js";
import { folderSchema, QUEUE_OPTIONS, RUN_OPTIONS } from "../jobs/options.js";
import { scripted } from "../policies/agent.js";
import { BEST_BRAIN, lookupsIn, PolicyLoader } from "../policies/node/loader.js";
import { differenceBetween } from "../store/difference.js";
import { OutputFolder } from "../store/folder.js";
import { MANIFEST_FILE, openFinished, readManifest } from "../store/manifest.js";
import { readVersioned, toJson } from "../store/stored-json.js";
import { BUNDLE, HOLDOUT_FOLDER } from "../sweep/bundle/bundle.js";
import { type Plan, runnerOf } from "../sweep/plan/plan.js";
import { runSweep } from "../sweep/sweep.js";
import { TRAINING } from "../train/checkpoint.js";
import { resolveRecipe } from "../train/recipe.js";
import {
  ARMS,
  CERTIFICATE,
  CERTIFICATE_FILE,
  CERTIFICATE_FORMAT,
  type Certificate,
  conclude,
  EPISODES,
  judge,
  RESULTS_FILE,
} from "./certificate.js";
import { runOf } from "./standings.js";
import { suitePlan, tasksSchema } from "./suite.js";

export interface CertifyOptions extends AblateOptions {
  /** All by default. Each gets a folder of its own in `out`. */
  tasks?: readonly TaskName[] | undefined;
}

export type CertifyResult = ReturnType<typeof judge> & { tasks: Certificate[] };

/** The first is just what `salticid train --task` does. */
export function runsOf(task: TaskName) {
  const changes = { intact: {}, deprived: { brain: TASKS[task].without }, hardest: { world: { task, level: 3 } } };
  return Object.entries(changes).flatMap(([arm, change]) =>
    Array.from({ length: ARMS[arm as keyof typeof ARMS] }, (_, seed) => ({
      name: runOf(arm, seed),
      subfolder: `runs/${arm}/${seed}`,
      recipe: resolveRecipe({ world: { task }, seed, ...change }, lookupsIn()),
    })),
  );
}

export function holdoutPlan(folder: string, task: TaskName): Plan {
  const loader = new PolicyLoader();
  const brains = runsOf(task).map(({ name, subfolder }) => {
    const model = loader.add(readFileSync(join(folder, subfolder, BEST_BRAIN)));
    return { name, agentFor: () => ({ policy: name, model, lesion: [], reflexes: 0 }) };
  });
  const scripts = (["oracle", "stay", "random"] as const).map((name) => ({ name, agentFor: () => scripted(name) }));
  const about = {
    title: `The certificate of ${task}`,
    seeds: [[0, EPISODES - 1]] as Plan["seeds"],
    models: loader.models,
  };
  return suitePlan(about, [task], LEVELS, [...brains, ...scripts]);
}

export async function readCertificate(folder: string): Promise<Certificate> {
  await openFinished(folder, CERTIFICATE, [CERTIFICATE_FILE, RESULTS_FILE, `${HOLDOUT_FOLDER}/${MANIFEST_FILE}`]);
  return readVersioned(join(folder, RESULTS_FILE), CERTIFICATE, (json) => json as unknown as Certificate);
}

async function certifyTask(task: TaskName, out: string, options: AblateOptions): Promise<Certificate> {
  const runs = runsOf(task);
  const request = {
    kind: CERTIFICATE,
    writes: [RESULTS_FILE],
    inspect(refuse: (reason: string) => Error) {
      const held = readVersioned(join(out, CERTIFICATE_FILE), CERTIFICATE, (json) => json);
      const difference = differenceBetween(held, { ...CERTIFICATE_FORMAT, task });
      if (difference) throw refuse(`holds a different certificate: ${difference}`);
    },
  };
  return OutputFolder.use(out, request, async (folder) => {
    await folder.write(CERTIFICATE_FILE, toJson({ ...CERTIFICATE_FORMAT, task }));
    const jobs = runs.map(({ name, recipe, subfolder }) => ({
      name: `${task}, ${name}`,
      recipe,
      out: join(out, subfolder),
    }));
    await trainAll(jobs, {}, options);
    const plan = holdoutPlan(out, task);
    const { threads, signal, queue, onNotice } = options;
    const summary = await runSweep(
      { plan, runner: runnerOf(plan) },
      { out: join(out, HOLDOUT_FOLDER), threads, signal, queue, onNotice },
    );
    if (folder.manifest && existsSync(join(out, RESULTS_FILE))) return readCertificate(out);
    const certificate = conclude(task, summary);
    await folder.write(RESULTS_FILE, toJson(certificate));
    await folder.finish({ digest: summary.digest }, [RESULTS_FILE], {
      ...Object.fromEntries(runs.map(({ subfolder }) => [subfolder, readManifest(join(out, subfolder), TRAINING)])),
      [HOLDOUT_FOLDER]: readManifest(join(out, HOLDOUT_FOLDER), BUNDLE),
    });
    return certificate;
  });
}

export async function certify(options: CertifyOptions): Promise<CertifyResult> {
  const schema = section({ ...RUN_OPTIONS, ...QUEUE_OPTIONS, out: folderSchema, tasks: tasksSchema });
  const { out, tasks, queue } = parse(schema, options);
  await checkQueue(queue);
  const certificates: Certificate[] = [];
  for (const task of new Set(tasks)) certificates.push(await certifyTask(task, join(out, task), options));
  return { ...judge(certificates), tasks: certificates };
}
