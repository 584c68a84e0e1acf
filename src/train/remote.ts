// A training run on a queue's worker. A task is a recipe's position, and gives the finished checkpoint.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { RemoteWork } from "../jobs/jobs.js";
import { CHECKPOINT_FILE } from "./checkpoint.js";
import type { Recipe } from "./recipe.js";
import { TrainingRun } from "./run.js";
import { runTraining } from "./train.js";

export default ({ setting, files }: RemoteWork) =>
  async (position: number): Promise<Uint8Array> => {
    const out = mkdtempSync(join(tmpdir(), "salticid-"));
    try {
      await runTraining(new TrainingRun((setting as Recipe[])[position] as Recipe, files), { out, threads: 1 });
      return readFileSync(join(out, CHECKPOINT_FILE));
    } finally {
      rmSync(out, { recursive: true, force: true });
    }
  };
