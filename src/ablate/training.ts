// Trains a study's brains, here or on a queue.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { runJobs } from "../jobs/jobs.js";
import type { QueueOptions } from "../jobs/options.js";
import type { Models } from "../policies/agent.js";
import { CHECKPOINT_FILE, decodeCheckpoint, readCheckpoint } from "../train/checkpoint.js";
import { type Recipe, roundsOf } from "../train/recipe.js";
import { TrainingRun } from "../train/run.js";
import { runTraining, type TrainOptions } from "../train/train.js";

export interface StudyProgress {
  /** Over all the runs. */
  steps: number;
  totalSteps: number;
  /** Such as "drop_sleep_center, run 1". */
  training: string;
}

export interface AblateOptions extends Omit<TrainOptions, "onProgress">, QueueOptions {
  onProgress?: ((progress: StudyProgress) => void) | undefined;
}

/** One brain to train. */
export interface TrainingJob {
  name: string;
  recipe: Recipe;
  out: string;
}

const isFinished = ({ out, recipe }: TrainingJob) =>
  existsSync(join(out, CHECKPOINT_FILE)) && readCheckpoint(out).rounds >= roundsOf(recipe);

export async function trainAll(jobs: readonly TrainingJob[], models: Models, options: AblateOptions): Promise<void> {
  const { threads, signal } = options;
  const totalSteps = jobs.reduce((sum, { recipe }) => sum + recipe.steps, 0);
  let done = 0;
  // Without a queue no checkpoint comes back, and each is trained in the loop below, on all the threads.
  const checkpoints = runJobs<TrainingJob, Uint8Array | undefined>(
    {
      here: async () => undefined,
      remote: () => ({ kind: "training", setting: jobs.map(({ recipe }) => recipe), files: models }),
      toRemote: (job) => (isFinished(job) ? undefined : jobs.indexOf(job)),
    },
    jobs,
    options,
  );
  const waiting = jobs.values();
  for await (const checkpoint of checkpoints) {
    const { name, recipe, out } = waiting.next().value as TrainingJob;
    const trained = checkpoint && decodeCheckpoint(checkpoint);
    const onProgress = ({ steps }: { steps: number }) =>
      options.onProgress?.({ steps: done + Math.min(steps, recipe.steps), totalSteps, training: name });
    onProgress(await runTraining(new TrainingRun(recipe, models), { out, threads, signal, onProgress }, trained));
    done += recipe.steps;
  }
}
