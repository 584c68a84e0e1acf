// Judges a brain in training, on episodes that are kept for that.

import { subjectOf } from "../policies/agent.js";
import { valuesOf } from "../rollout/rows.js";
import { EpisodeRunner } from "../rollout/runner.js";
import { meanSuccess, scoreScenarios } from "../scenario/play.js";
import { momentsOf } from "../stats/moments.js";
import type { CurvePoint } from "./checkpoint.js";
import { FIRST_SEED, type Recipe, unseen } from "./recipe.js";

const SCENARIO_EPISODES = 24;

type Validation = Pick<CurvePoint, "survival" | "return" | "curriculum_success">;

export function validate(brain: Uint8Array, { worlds, curriculum, validation_episodes }: Recipe): Validation {
  const models = { brain };
  const agent = { policy: "the brain in training", model: "brain", lesion: [], reflexes: 0 };
  const conditions = worlds.map((world) => subjectOf(agent, models, unseen(world, "validation")));
  const seeds = (length: number) => Uint32Array.from({ length }, (_, index) => FIRST_SEED.validation + index);
  const rows = new EpisodeRunner(conditions).play({
    seed: seeds(validation_episodes),
    episode: new Uint32Array(validation_episodes),
  });
  return {
    survival: momentsOf(valuesOf(rows, "survival")).mean,
    return: momentsOf(rows.return as Float64Array).mean,
    curriculum_success:
      curriculum.length > 0 ? meanSuccess(scoreScenarios(curriculum, agent, models, seeds(SCENARIO_EPISODES))) : null,
  };
}

/** Whether `a` beats `b`: by passing more of the curriculum, and then by return. */
export const isBetter = (a: Validation, b: Validation) =>
  ((a.curriculum_success ?? 0) - (b.curriculum_success ?? 0) || a.return - b.return) > 0;
