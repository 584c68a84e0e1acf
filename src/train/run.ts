// A training run in memory, from its start or from a checkpoint.

import { type Architecture, countWeights, modulesOf } from "../brain/architecture.js";
import { architectureOf } from "../brain/design.js";
import { decodeBrain, encodeBrain } from "../brain/file.js";
import { LANES } from "../brain/wiring.js";
import { Arena } from "../engine/arena.js";
import { Batch } from "../engine/batch.js";
import { buildFor } from "../engine/kernel.js";
import { loadKernel } from "../engine/node/load.js";
import { loadSnapshot, readSnapshot, writeSnapshot } from "../engine/snapshot.js";
import { beneath, movedBeneath, SalticidError } from "../errors.js";
import type { Models } from "../policies/agent.js";
import { registry } from "../registry/index.js";
import { bytesOf } from "../store/container.js";
import { differenceBetween } from "../store/difference.js";
import type { Checkpoint, CurvePoint } from "./checkpoint.js";
import { CurriculumReward } from "./curriculum-reward.js";
import { graft, initWeights } from "./init-weights.js";
import { type Practice, playRound } from "./ppo.js";
import { FIRST_SEED, practiceWorlds, type Recipe, roundsOf, stepsPerRound, unseen } from "./recipe.js";
import { RolloutBuffer, trainedModules } from "./rollout-buffer.js";
import { isBetter, Validator } from "./validation.js";

/** Points on the curve after its first, where there are rounds enough. Each is a checkpoint too. */
const POINTS = 40;
const MOST_STEPS_BETWEEN_POINTS = 10_000_000;
const LONGEST_HEAD_START = 2000;

export const bestPointOf = (curve: readonly CurvePoint[]) =>
  curve.reduce((best, point) => (isBetter(point, best) ? point : best));

export class TrainingRun {
  readonly buffer: RolloutBuffer;
  readonly curriculumReward: CurriculumReward | undefined;
  rounds = 0;
  curve: CurvePoint[] = [];
  #best: Uint8Array = new Uint8Array();
  #practice: Practice[] = [];
  readonly #validator: Validator;

  constructor(
    readonly recipe: Recipe,
    readonly models: Models,
    readonly architecture: Architecture = architectureOf(recipe.brain),
  ) {
    const { brain, ppo, init } = recipe;
    this.#validator = new Validator(recipe);
    const weights = initWeights(
      trainedModules(architecture, ppo.critic, ppo.critic_memory),
      recipe.seed,
      brain.prior_strength,
    );
    if (init) {
      const donor = decodeBrain(models[init.model] as Uint8Array, "init.file");
      beneath(["init"], () => graft({ architecture, weights }, donor, init.modules ?? undefined));
    }
    const worlds = practiceWorlds(recipe);
    // The curriculum's reward must see how an episode ended, so it does the resetting itself.
    const autoreset = recipe.curriculum.length > 0 ? "disabled" : "same_step";
    const options = { envs: ppo.envs, worlds, autoreset, observe: null, rewardComponents: false } as const;
    const arena = new Arena(loadKernel(buildFor(worlds, false)), options, (_, error) => {
      throw movedBeneath(["world"], error);
    });

    this.buffer = new RolloutBuffer(arena, architecture, ppo, weights);
    new Batch(arena).reset({ seed: FIRST_SEED.training + recipe.seed });
    this.#stagger();
    this.curriculumReward = autoreset === "disabled" ? new CurriculumReward(this.buffer, recipe) : undefined;
  }

  get finished(): boolean {
    return this.rounds >= roundsOf(this.recipe);
  }

  get steps(): number {
    return this.rounds * stepsPerRound(this.recipe);
  }

  get isCheckpointDue(): boolean {
    const { recipe } = this;
    const every = Math.min(roundsOf(recipe) / POINTS, MOST_STEPS_BETWEEN_POINTS / stepsPerRound(recipe));
    return this.finished || this.rounds % Math.ceil(every) === 0;
  }

  playRound(perform: (job: number) => void): void {
    this.#practice.push(playRound(this, this.rounds++, perform));
  }

  /** Validates the brain, and adds a point to the curve. */
  checkpoint(): Checkpoint {
    const { buffer, recipe, rounds, curve } = this;
    const latest = this.#encodeBrain();
    const practice = this.#practice.splice(0);
    const total = (key: keyof Practice) => practice.reduce((sum, round) => sum + round[key], 0);
    const mean = (key: keyof Practice, count: number) => (count > 0 ? total(key) / count : null);
    curve.push({
      steps: this.steps,
      ...this.#validator.validate(latest),
      practice_survival: mean("survivors", total("episodes")),
      practice_return: mean("totalReturn", total("episodes")),
      entropy: mean("entropy", practice.length),
      kl: mean("kl", practice.length),
      clip_fraction: mean("clipFraction", practice.length),
      value_loss: mean("valueLoss", practice.length),
      explained_variance: mean("explainedVariance", practice.length),
    });
    if (bestPointOf(curve) === curve.at(-1)) this.#best = latest;
    const state = { carried: buffer.carried.map(bytesOf), environments: writeSnapshot(buffer.arena) };
    return { recipe, rounds, curve, latest, best: this.#best, ...state };
  }

  /** A run keeps the architecture that it began with, even if its recipe's words have since been given another. */
  resume(checkpoint: Checkpoint): TrainingRun {
    const { architecture } = decodeBrain(checkpoint.latest, "the checkpoint's brain");
    const run = differenceBetween(architecture, this.architecture)
      ? new TrainingRun(this.recipe, this.models, architecture)
      : this;
    run.#restore(checkpoint);
    return run;
  }

  #restore({ rounds, curve, best, carried, environments }: Checkpoint): void {
    this.buffer.carried = this.buffer.carried.map((own, index) => {
      if (carried[index]?.length !== own.byteLength)
        throw new SalticidError("BAD_FILE", "the checkpoint does not fit its own recipe");
      bytesOf(own).set(carried[index]);
      return own;
    });
    loadSnapshot(this.buffer.arena, readSnapshot(environments));
    [this.rounds, this.curve, this.#best] = [rounds, curve, best];
  }

  /** Groups that began together would all meet dawn and dusk together, and each round would teach one time of day. */
  #stagger(): void {
    const { kernel, batch, arrays, options } = this.buffer.arena;
    const longest = Math.min(LONGEST_HEAD_START, Math.max(...options.worlds.map((world) => world.max_ticks)));
    arrays.actions.fill(registry.actions.indexOf("STAY"));
    for (let first = 0; first < options.envs; first += LANES) {
      for (let step = 0; step < (longest * first) / options.envs; step++) kernel.stepSlots(batch, first, first + LANES);
    }
  }

  #encodeBrain(): Uint8Array {
    const { architecture } = this;
    const { worlds, curriculum, seed, validation_episodes, ...settings } = this.recipe;
    const history = {
      ...settings,
      seed,
      planned_steps: settings.steps,
      steps: this.steps,
      curriculum: curriculum.map(({ name }) => name),
      seeds: {
        training: String(FIRST_SEED.training + seed),
        validation: `${FIRST_SEED.validation}..${FIRST_SEED.validation + validation_episodes - 1}`,
        holdout: `${FIRST_SEED.holdout}..${FIRST_SEED.validation - 1}`,
      },
      holdout_worlds: worlds.map((world) => ({ ...unseen(world, "holdout") })),
    };
    return encodeBrain({
      architecture,
      weights: this.buffer.wiring
        .reorder(this.buffer.weights, "blocks")
        .slice(0, countWeights(modulesOf(architecture))),
      history,
    });
  }
}
