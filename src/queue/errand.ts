// What a worker's threads do with a job. No path comes from the queue, and none of this machine's goes back.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { parse } from "../config/parsing.js";
import type { Runner } from "../engine/node/pool.js";
import type { Models } from "../policy/agent.js";
import { decodePlanFile } from "../sweep/bundle/plan-file.js";
import { TaskRunner } from "../sweep/task.js";
import { CHECKPOINT_FILE } from "../train/checkpoint.js";
import type { Recipe } from "../train/recipe.js";
import { TrainingRun } from "../train/run.js";
import { runTraining } from "../train/train.js";

/** `plan` is the text of a bundle's plan.json. */
export type Setting = { kind: "chunk"; plan: string } | { kind: "training"; recipes: Recipe[] };

const chunkSchema = z.object({
  span: z.object({ first: z.int(), end: z.int() }),
  csv: z.enum(["with header", "without header"]).optional(),
  rows: z.boolean().optional(),
  transitions: z.boolean().optional(),
});

export type ChunkErrand = z.output<typeof chunkSchema>;

/** A training job is a recipe's position, and gives the finished checkpoint. */
async function train(recipe: Recipe, models: Models): Promise<Uint8Array> {
  const out = mkdtempSync(join(tmpdir(), "salticid-"));
  try {
    await runTraining(new TrainingRun(recipe, models), { out, threads: 1 });
    return readFileSync(join(out, CHECKPOINT_FILE));
  } finally {
    rmSync(out, { recursive: true, force: true });
  }
}

export default function errandRunner({
  setting,
  models,
}: {
  setting: Setting;
  models: Models;
}): Runner<unknown, unknown> {
  if (setting.kind === "training") return (task) => train(setting.recipes[parse(z.int(), task)] as Recipe, models);
  const runner = new TaskRunner(decodePlanFile(setting.plan, "the queue's plan", (hash) => models[hash] as Uint8Array));
  return (task) => runner.run(parse(chunkSchema, task));
}
