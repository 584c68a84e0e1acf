// Trains a brain into a folder, carrying on from whatever checkpoint is there.

import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { countWeights, modulesOf } from "../brain/architecture.js";
import { loadConfig } from "../config/node/load.js";
import { type Change, withChanges } from "../config/overrides.js";
import { parse, section } from "../config/parsing.js";
import { startWorkers } from "../engine/node/kernel-workers.js";
import { folderSchema, RUN_OPTIONS } from "../jobs/options.js";
import { BEST_BRAIN, lookupsIn } from "../policies/node/loader.js";
import { differenceBetween } from "../store/difference.js";
import { OutputFolder } from "../store/folder.js";
import { availableCores } from "../system/cores.js";
import {
  CHECKPOINT_FILE,
  type Checkpoint,
  type CurvePoint,
  encodeCheckpoint,
  filesOf,
  readCheckpoint,
  TRAINING,
} from "./checkpoint.js";
import type { SharedTrainer } from "./jobs.js";
import { RECIPE_KEYS, type RecipeConfig, resolveRecipe, roundsOf, stepsPerRound } from "./recipe.js";
import { LEARNERS } from "./rollout-buffer.js";
import { bestPointOf, TrainingRun } from "./run.js";

const JOBS = new URL("./jobs.js", import.meta.url);

export interface TrainingProgress {
  steps: number;
  totalSteps: number;
  curve: readonly CurvePoint[];
}

export interface TrainOptions {
  /** A folder for the checkpoints. If it holds part of this run, the rest is added. */
  out: string;
  /** All cores by default, up to 16. No result depends on it. */
  threads?: number | undefined;
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: TrainingProgress) => void) | undefined;
}

export interface TrainingResult {
  /** The file of the brain that did best in validation. */
  brain: string;
  weights: number;
  steps: number;
  /** Those that `out` already held. */
  resumed_steps: number;
  /** With threads' start, validation and checkpoints. */
  seconds: number;
  steps_per_second: number;
  threads: number;
  best: CurvePoint;
  curve: CurvePoint[];
}

async function keep(folder: OutputFolder<Checkpoint>, checkpoint: Checkpoint): Promise<void> {
  if (checkpoint !== folder.held) await folder.write(CHECKPOINT_FILE, encodeCheckpoint(checkpoint));
  for (const [name, contents] of Object.entries(filesOf(checkpoint))) await folder.write(name, contents);
}

/** `elsewhere` is a checkpoint of this run that another machine reached. */
export async function runTraining(
  fresh: TrainingRun,
  options: TrainOptions,
  elsewhere?: Checkpoint,
): Promise<TrainingResult> {
  const { out } = parse(section({ ...RUN_OPTIONS, out: folderSchema }), options);
  const { recipe } = fresh;
  const threads = Math.min(LEARNERS, options.threads ?? availableCores());
  const started = performance.now();
  const request = {
    kind: TRAINING,
    writes: TRAINING.editable ?? [],
    inspect(refuse: (reason: string) => Error) {
      const checkpoint = readCheckpoint(out);
      const difference = differenceBetween(checkpoint.recipe, recipe);
      if (difference) throw refuse(`holds a different run: ${difference}`);
      return checkpoint;
    },
    recognises: (name: string, bytes: Buffer, held: Checkpoint) => bytes.equals(Buffer.from(filesOf(held)[name] ?? "")),
  };
  return OutputFolder.use(out, request, async (folder) => {
    const reached = elsewhere ?? folder.held;
    const run = reached ? fresh.resume(reached) : fresh;
    await keep(folder, reached ?? run.checkpoint());
    const resumed_steps = run.steps;
    const { arena, address, groups, learners } = run.buffer;
    const shared: SharedTrainer = { trainer: address, groups: groups.length, learners: learners.length };
    const workers = run.finished ? undefined : await startWorkers(arena, { threads, slices: LEARNERS }, JOBS, shared);
    try {
      while (workers && !run.finished) {
        await setImmediate();
        options.signal?.throwIfAborted();
        run.playRound(workers.run);
        if (run.isCheckpointDue) await keep(folder, run.checkpoint());
        options.onProgress?.({
          steps: run.steps,
          totalSteps: roundsOf(recipe) * stepsPerRound(recipe),
          curve: run.curve,
        });
      }
    } finally {
      await workers?.close();
    }
    const { steps, curve } = run;
    // With no time or machine in it, the manifest too is the same after any interruption.
    await folder.finish({ steps }, request.writes);
    const seconds = (performance.now() - started) / 1000;
    const pace = {
      resumed_steps,
      seconds,
      steps_per_second: (steps - resumed_steps) / seconds,
      threads: workers?.threads ?? 1,
    };
    const weights = countWeights(modulesOf(run.architecture));
    return { brain: join(out, BEST_BRAIN), weights, steps, ...pace, best: bestPointOf(curve), curve };
  });
}

export const loadRun = (source: RecipeConfig | string, changes: readonly Change[] = []) =>
  loadConfig(source, changes, (config, folder, rebased) => {
    const lookups = lookupsIn(folder);
    return new TrainingRun(resolveRecipe(withChanges(config, rebased, RECIPE_KEYS), lookups), lookups.loader.models);
  });

/** `recipe` may be the path of a YAML or JSON file. */
export async function train(recipe: RecipeConfig | string, options: TrainOptions): Promise<TrainingResult> {
  return runTraining(await loadRun(recipe), options);
}
