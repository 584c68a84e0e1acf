// Trains a study's brains, here or on a queue.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Models } from "../policy/agent.js";
import type { QueueOptions } from "../queue/coordinator.js";
import { CHECKPOINT_FILE, type Checkpoint, decodeCheckpoint, readCheckpoint } from "../train/checkpoint.js";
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
  /** What a worker made of it. */
  trained?: Checkpoint;
}

const isFinished = ({ out, recipe }: TrainingJob) =>
  existsSync(join(out, CHECKPOINT_FILE)) && readCheckpoint(out).rounds >= roundsOf(recipe);

/** Gives each job once a worker has trained it. */
async function* trainOnQueue(
  jobs: readonly TrainingJob[],
  models: Models,
  options: QueueOptions,
): AsyncGenerator<TrainingJob> {
  const { runOnQueue } = await import("../queue/coordinator.js");
  const setting = { kind: "training" as const, recipes: jobs.map(({ recipe }) => recipe) };
  const fetch = async (job: TrainingJob, send: (position: number) => Promise<unknown>) => {
    if (isFinished(job)) return job;
    const checkpoint = (await send(jobs.indexOf(job))) as Uint8Array;
    return { ...job, trained: decodeCheckpoint(checkpoint) };
  };
  yield* runOnQueue({ setting, models }, jobs, fetch, options);
}

export async function trainAll(jobs: readonly TrainingJob[], models: Models, options: AblateOptions): Promise<void> {
  const { threads, signal, queue } = options;
  const totalSteps = jobs.reduce((sum, { recipe }) => sum + recipe.steps, 0);
  let done = 0;
  // From a finished checkpoint, training only writes the other files.
  for await (const { name, recipe, out, trained } of queue === undefined ? jobs : trainOnQueue(jobs, models, options)) {
    const onProgress = ({ steps }: { steps: number }) =>
      options.onProgress?.({ steps: done + Math.min(steps, recipe.steps), totalSteps, training: name });
    onProgress(await runTraining(new TrainingRun(recipe, models), { out, threads, signal, onProgress }, trained));
    done += recipe.steps;
  }
}
