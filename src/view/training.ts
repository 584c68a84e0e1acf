// A training run's folder as something to view, while it is still being written.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Change } from "../config/overrides.js";
import { ConfigError } from "../errors.js";
import { seal } from "../store/container.js";
import type { Condition } from "../sweep/plan/plan.js";
import { CHECKPOINT_FILE, readCheckpoint } from "../train/checkpoint.js";
import { roundsOf } from "../train/recipe.js";
import { LEARNER, PROGRESS_FORMAT, type Progress } from "./catalogue.js";

/** Nothing if the source is something else. The page gives the conditions their model, from the progress. */
export function trainingIn(source: string | undefined, changes: readonly Change[]) {
  if (source === undefined || !existsSync(join(source, CHECKPOINT_FILE))) return undefined;
  if (changes.length > 0)
    throw new ConfigError(
      ["--set"],
      "does not apply to a training run, which has its own worlds; expected it with --policy",
    );
  const { variant, seed, worlds } = readCheckpoint(source).recipe;
  const agent = { policy: LEARNER, model: null, lesion: [], reflexes: 0, labels: [], control: null };
  const conditions = worlds.map((world, at): Condition => ({ ...agent, name: `training world ${at + 1}`, world }));
  const readProgress = () => {
    const { recipe, rounds, curve, latest } = readCheckpoint(source);
    const progress: Progress = {
      curve,
      plannedSteps: recipe.steps,
      isFinished: rounds >= roundsOf(recipe),
      brain: latest,
    };
    return seal(PROGRESS_FORMAT, progress);
  };
  return { title: `Training ${variant}, seed ${seed}`, conditions, readProgress };
}
