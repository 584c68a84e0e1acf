// Trains a study's brains, here or on a queue.

import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Models } from "../policy/agent.js";
import type { QueueOptions } from "../queue/coordinator.js";
import { writeWhole } from "../store/files.js";
import { CHECKPOINT_FILE, readCheckpoint } from "../train/checkpoint.js";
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
export interface Errand {
  name: string;
  recipe: Recipe;
  out: string;
}

const isFinished = ({ out, recipe }: Errand) =>
  existsSync(join(out, CHECKPOINT_FILE)) && readCheckpoint(out).rounds >= roundsOf(recipe);

/** Gives each errand once a worker's checkpoint of it is in its folder. */
async function* trainOnQueue(
  errands: readonly Errand[],
  models: Models,
  options: QueueOptions,
): AsyncGenerator<Errand> {
  const { runOnQueue } = await import("../queue/coordinator.js");
  const setting = { kind: "training" as const, recipes: errands.map(({ recipe }) => recipe) };
  const fetch = async (errand: Errand, send: (position: number) => Promise<unknown>) => {
    if (isFinished(errand)) return errand;
    const checkpoint = (await send(errands.indexOf(errand))) as Uint8Array;
    mkdirSync(errand.out, { recursive: true });
    await writeWhole(join(errand.out, CHECKPOINT_FILE), checkpoint);
    return errand;
  };
  yield* runOnQueue({ setting, models }, errands, fetch, options);
}

export async function trainAll(errands: readonly Errand[], models: Models, options: AblateOptions): Promise<void> {
  const { threads, signal, queue } = options;
  const totalSteps = errands.reduce((sum, { recipe }) => sum + recipe.steps, 0);
  let done = 0;
  // From a finished checkpoint, training only writes the other files.
  for await (const { name, recipe, out } of queue === undefined ? errands : trainOnQueue(errands, models, options)) {
    const onProgress = ({ steps }: { steps: number }) =>
      options.onProgress?.({ steps: done + Math.min(steps, recipe.steps), totalSteps, training: name });
    onProgress(await runTraining(new TrainingRun(recipe, models), { out, threads, signal, onProgress }));
    done += recipe.steps;
  }
}
