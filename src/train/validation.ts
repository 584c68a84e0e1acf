// Judges a brain in training, on episodes that are kept for that.

import { policyOf, subjectOf } from "../policies/agent.js";
import { valuesOf } from "../rollout/rows.js";
import { EpisodeRunner } from "../rollout/runner.js";
import { meanSuccess, scoreScenarios } from "../scenario/play.js";
import { momentsOf } from "../stats/moments.js";
import type { CurvePoint } from "./checkpoint.js";
import { FIRST_SEED, type Recipe, unseen } from "./recipe.js";

const SCENARIO_EPISODES = 24;

type Validation = Pick<CurvePoint, "survival" | "return" | "score" | "curriculum_success">;

const seeds = (length: number) => Uint32Array.from({ length }, (_, index) => FIRST_SEED.validation + index);

/** One for a whole run, since a pool's tables take longer to build than its episodes do to play. */
export class Validator {
  #runner: EpisodeRunner | undefined;

  constructor(private readonly recipe: Recipe) {}

  validate(brain: Uint8Array): Validation {
    const { worlds, curriculum, validation_episodes } = this.recipe;
    const models = { brain };
    const agent = { policy: "the brain in training", model: "brain", lesion: [], reflexes: 0 };
    for (const index of worlds.keys()) this.#runner?.replacePolicy(index, policyOf(agent, models));
    this.#runner ??= new EpisodeRunner(worlds.map((world) => subjectOf(agent, models, unseen(world, "validation"))));
    const rows = this.#runner.play({ seed: seeds(validation_episodes), episode: new Uint32Array(validation_episodes) });
    const meanOf = (metric: string) => momentsOf(valuesOf(rows, metric)).mean;
    return {
      survival: meanOf("survival"),
      return: meanOf("return"),
      ...(worlds.every(({ goal }) => goal) && { score: meanOf("score") }),
      curriculum_success:
        curriculum.length > 0 ? meanSuccess(scoreScenarios(curriculum, agent, models, seeds(SCENARIO_EPISODES))) : null,
    };
  }
}

/** Whether `a` beats `b`: by passing more of the curriculum, then by score, and then by return. */
export const isBetter = (a: Validation, b: Validation) =>
  ((a.curriculum_success ?? 0) - (b.curriculum_success ?? 0) ||
    (a.score ?? 0) - (b.score ?? 0) ||
    a.return - b.return) > 0;
