// A training run's folder. `checkpoint.bin` is the whole truth; the other files are written from it.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { parse } from "../config/parsing.js";
import { unreadable } from "../errors.js";
import { BEST_BRAIN } from "../policies/node/loader.js";
import { seal, unseal } from "../store/container.js";
import { recordsToCsv } from "../store/csv.js";
import type { FolderKind } from "../store/manifest.js";
import type { Recipe } from "./recipe.js";
import { readStoredRecipe } from "./stored-recipe.js";

const FORMAT = { kind: "training checkpoint", version: 1 };

export const CHECKPOINT_FILE = "checkpoint.bin";
export const LATEST_BRAIN = "latest.safetensors";
export const CURVE_FILE = "curve.csv";

export const TRAINING: FolderKind = {
  format: "salticid training",
  version: 2,
  name: "training run",
  marker: CHECKPOINT_FILE,
  editable: [LATEST_BRAIN, BEST_BRAIN, CURVE_FILE],
};

const pointSchema = z.object({
  steps: z.number(),
  /** On the validation episodes: best actions, and no reflexes. */
  survival: z.number(),
  return: z.number(),
  /** Only where every world has a goal. */
  score: z.number().optional(),
  /** With a curriculum, the share of its validation episodes that pass. */
  curriculum_success: z.number().nullable(),
  /** On the training episodes that ended since the last point. */
  practice_survival: z.number().nullable(),
  practice_return: z.number().nullable(),
  entropy: z.number().nullable(),
  /** Means over the rounds since the last point. The first release kept none of these four. */
  kl: z.number().nullable().optional(),
  clip_fraction: z.number().nullable().optional(),
  value_loss: z.number().nullable().optional(),
  explained_variance: z.number().nullable().optional(),
});

export type CurvePoint = z.output<typeof pointSchema>;

const bytes = z.custom<Uint8Array>((value) => value instanceof Uint8Array);

const checkpointSchema = z.object({
  recipe: z.record(z.string(), z.unknown()),
  rounds: z.int().min(0),
  curve: z.array(pointSchema).min(1),
  /** Brain files. */
  latest: bytes,
  best: bytes,
  /** Weights, Adam's two averages, and recurrent units: float32. */
  carried: z.array(bytes),
  /** A snapshot. */
  environments: bytes,
});

export type Checkpoint = Omit<z.output<typeof checkpointSchema>, "recipe"> & { recipe: Recipe };

export const encodeCheckpoint = (checkpoint: Checkpoint) => seal(FORMAT, checkpoint);

export function decodeCheckpoint(bytes: Uint8Array): Checkpoint {
  const checkpoint = parse(checkpointSchema, unseal(FORMAT, bytes));
  return { ...checkpoint, recipe: readStoredRecipe(checkpoint.recipe) };
}

export function readCheckpoint(folder: string): Checkpoint {
  const path = join(folder, CHECKPOINT_FILE);
  try {
    return decodeCheckpoint(readFileSync(path));
  } catch (cause) {
    throw unreadable(path, cause);
  }
}

/** The files that are written from a checkpoint, by name. */
export const filesOf = ({ latest, best, curve }: Checkpoint): Record<string, Uint8Array | string> => ({
  [LATEST_BRAIN]: latest,
  [BEST_BRAIN]: best,
  [CURVE_FILE]: recordsToCsv(curve),
});
