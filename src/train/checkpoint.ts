// A training run's folder. `checkpoint.bin` is the whole truth; the other files are written from it.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import * as z from "zod";
import { parse } from "../config/parsing.js";
import { messageOf, SalticidError } from "../errors.js";
import { BEST_BRAIN } from "../policy/node/shelf.js";
import { seal, unseal } from "../store/container.js";
import { writeWhole } from "../store/files.js";

const FORMAT = { kind: "training checkpoint", version: 1 };

export const CHECKPOINT_FILE = "checkpoint.bin";
export const LATEST_BRAIN = "latest.safetensors";
export const CURVE_FILE = "curve.csv";

const pointSchema = z.object({
  steps: z.number(),
  /** On the validation episodes: best actions, and no reflexes. */
  survival: z.number(),
  return: z.number(),
  /** With a curriculum, the share of its validation episodes that pass. */
  curriculum_success: z.number().nullable(),
  /** On the training episodes that ended since the last point. */
  practice_survival: z.number().nullable(),
  practice_return: z.number().nullable(),
  entropy: z.number().nullable(),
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

export type Checkpoint = z.output<typeof checkpointSchema>;

export function readCheckpoint(folder: string): Checkpoint {
  const path = join(folder, CHECKPOINT_FILE);
  try {
    return parse(checkpointSchema, unseal(FORMAT, readFileSync(path)));
  } catch (cause) {
    const code = cause instanceof SalticidError && cause.code === "INCOMPATIBLE" ? cause.code : "BAD_FILE";
    throw new SalticidError(code, `${path}: ${messageOf(cause)}`, { cause });
  }
}

export async function publishCheckpoint(folder: string, { latest, best, curve }: Checkpoint): Promise<void> {
  await writeWhole(join(folder, LATEST_BRAIN), latest);
  await writeWhole(join(folder, BEST_BRAIN), best);
  await writeWhole(join(folder, CURVE_FILE), stringify(curve, { header: true }));
}

export async function writeCheckpoint(folder: string, checkpoint: Checkpoint): Promise<void> {
  await writeWhole(join(folder, CHECKPOINT_FILE), seal(FORMAT, checkpoint));
  await publishCheckpoint(folder, checkpoint);
}
