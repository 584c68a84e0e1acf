// What to train, where, and how: as users write it, and resolved.

import * as z from "zod";
import { checkArchitecture, extensionsOf, GATES } from "../brain/architecture.js";
import { architectureOf, type Design, type DesignConfig, designSchema, VARIANTS } from "../brain/design.js";
import { LANES } from "../brain/wiring.js";
import { withExtensions, withRetinaSize } from "../config/extensions.js";
import { LIMITS } from "../config/limits.js";
import { inSplit } from "../config/map-pool.js";
import { changesIn, withChanges } from "../config/overrides.js";
import { choice, isRecord, keysOf, list, parse, real, respell, section, text, whole } from "../config/parsing.js";
import type { Range } from "../config/seeds.js";
import { taskIn } from "../config/task-world.js";
import { TASKS } from "../config/tasks.js";
import type { World, WorldConfig } from "../config/world.js";
import { beneath, ConfigError } from "../errors.js";
import type { Lookups } from "../policies/node/loader.js";
import { findScenarios } from "../scenario/library.js";
import type { Scenario } from "../scenario/scenario.js";
import { LEARNERS } from "./rollout-buffer.js";

/** The first seed of each use. A run trains on the episodes of one seed: `training` plus its own. */
export const FIRST_SEED = { holdout: 0, validation: 10 ** 9, training: 2 ** 31 };

export const PPO_KEYS = {
  envs: whole(LANES, 2 ** 20)
    .default(1536)
    .describe(`A multiple of ${LANES}`),
  horizon: whole(1, 4096).default(32).describe("Steps of each environment in a round"),
  minibatch: whole(1, 2 ** 24)
    .default(3072)
    .describe(`A multiple of ${LANES * LEARNERS} that divides a round; with memory, of ${LANES} × \`horizon\` instead`),
  epochs: whole(1, 100).default(2).describe("Passes over each round"),
  learning_rate: real(0, 1).default(0.005).describe("Adam's; it falls to 0 by the end"),
  discount: real(0, 1).default(0.98).describe("Of later rewards, for each step"),
  gae_lambda: real(0, 1).default(0.9).describe("For the advantages"),
  pass_reward: real(0, 1e4)
    .default(30)
    .describe("For passing a curriculum's scenario, if it is no longer than `horizon`"),
  reward_scale: real(1e-6, 1e6).default(0.2).describe("Brings returns to about 1, the size of a new critic's outputs"),
  clip: real(0, 10).default(0.2).describe("Of the probability ratio"),
  entropy: real(0, 10).default(0.04).describe("The bonus's weight; it falls to 0 by the end"),
  reflex_fade: real(0.001, 1e9).default(0.2).describe("The share of training by which reflexes have faded out"),
  critic: list(whole(1, LIMITS.layerUnits), 0, 8, "widths").default([48, 24]).describe("The critic's hidden widths"),
  critic_memory: choice(keysOf(GATES)).nullable().default(null).describe("`gru` or `lstm`, as its first hidden layer"),
};

export const RECIPE_KEYS = {
  variant: choice(Object.keys(VARIANTS)).default("modular_full").describe("A named brain"),
  brain: z.unknown().optional().describe("Changes to it"),
  world: z.unknown().optional().describe("A world, or a list that shares the environments evenly"),
  curriculum: z
    .union([list(text(), 0, 256, "scenarios"), text()])
    .default([])
    .describe("Scenarios or suites, whose starts take half of the environments"),
  seed: whole(0, LIMITS.seed - FIRST_SEED.training)
    .default(0)
    .describe("Decides the first weights, the episodes and every draw"),
  steps: whole(0, 10 ** 13)
    .default(25_000_000)
    .describe("Of the world; rounded up to whole rounds"),
  validation_episodes: whole(1, 10 ** 6)
    .default(960)
    .describe("In each world, at each validation"),
  init: section({ file: text(), modules: list(text(), 1, 32, "modules").optional() })
    .optional()
    .describe("A brain's `file` to start from, and which of its `modules`; all by default"),
  ppo: section(PPO_KEYS).prefault({}),
};

const recipeSchema = section(RECIPE_KEYS);

export interface RecipeConfig extends Omit<z.input<typeof recipeSchema>, "brain" | "world"> {
  brain?: DesignConfig;
  world?: WorldConfig | readonly WorldConfig[];
}

export interface Recipe
  extends Pick<z.output<typeof recipeSchema>, "variant" | "seed" | "steps" | "validation_episodes" | "ppo"> {
  brain: Design;
  worlds: World[];
  curriculum: Scenario[];
  /** `model` is the hash of the file. */
  init: { model: string; modules: string[] | null } | null;
}

export const stepsPerRound = ({ ppo }: Recipe) => ppo.envs * ppo.horizon;
export const roundsOf = (recipe: Recipe) => Math.ceil(recipe.steps / stepsPerRound(recipe));

/** The same world, on maps that training never saw if it has a pool of them. */
export const unseen = (world: World, use: "validation" | "holdout"): World =>
  "pool" in world.map ? { ...world, map: inSplit(world.map, use === "holdout" ? "test" : use) } : world;

export function requireHoldout(seeds: Range[]): Range[] {
  const last = seeds.at(-1)?.[1] ?? 0;
  if (last < FIRST_SEED.validation) return seeds;
  throw new ConfigError([], `expected holdout seeds, which are below ${FIRST_SEED.validation}, got ${last}`);
}

/** One for each environment, in turn. */
export function practiceWorlds({ worlds, curriculum }: Recipe): World[] {
  if (curriculum.length === 0) return worlds;
  return Array.from({ length: worlds.length * curriculum.length }, (_, index) => [
    worlds[index % worlds.length] as World,
    curriculum[Math.floor(index / worlds.length)]?.world as World,
  ]).flat();
}

function checkShape({ envs, horizon, minibatch, critic, critic_memory }: Recipe["ppo"], { memory }: Design): void {
  if (envs % LANES !== 0) throw new ConfigError(["envs"], `expected a multiple of ${LANES}, got ${envs}`);
  if (critic_memory && critic.length === 0)
    throw new ConfigError(["critic"], `expected a width for the critic's ${critic_memory} layer, got none`);
  const remembers = memory ?? critic_memory;
  const unit = LANES * (remembers ? horizon : LEARNERS);
  if (minibatch % unit !== 0 || (envs * horizon) % minibatch !== 0) {
    const multiple = remembers ? `${unit} (whole rollouts of ${LANES} environments)` : unit;
    const round = `the ${envs * horizon} steps of a round (envs × horizon)`;
    throw new ConfigError(["minibatch"], `expected a multiple of ${multiple} that divides ${round}, got ${minibatch}`);
  }
}

function resolveWorlds(given: unknown, resolveWorld: Lookups["resolveWorld"]): World[] {
  const resolveOne = (config: unknown) => {
    const world = resolveWorld(config, "train");
    beneath(["map"], () => unseen(world, "holdout"));
    return world;
  };
  if (!Array.isArray(given)) return [resolveOne(given)];
  if (given.length === 0) throw new ConfigError([], "expected at least one world, got none");
  return given.map((world, index) => beneath([index], () => resolveOne(world)));
}

/** The recipe's `variant` is its brain's label, so `brain` may add to what it says, but not undo it. */
function designOf(variant: string, changes: unknown): Design {
  if (!isRecord(changes)) return parse(designSchema, changes);
  const named = changesIn(VARIANTS[variant] ?? {}).map((change) => ({ ...change, origin: [`the variant ${variant}`] }));
  return parse(designSchema, withChanges({}, [...named, ...changesIn(changes)]));
}

/** A recipe for one task of the benchmark has that task's defaults. Its network is one of them, unless another is named. */
function withTaskDefaults(config: unknown): unknown {
  if (!isRecord(config)) return config;
  const { world, ...own } = respell(config, keysOf(RECIPE_KEYS));
  const task = taskIn(world);
  if (!task) return config;
  const { recipe, reads } = TASKS[task];
  const changes = changesIn(own).filter(({ value }) => value !== undefined);
  const isOther = changes.some(
    ({ keys, value }) => ["variant", "brain.rung"].includes(keys.join(".")) && !/^plain/.test(String(value)),
  );
  const brain = { ...(!isOther && recipe.brain), ...(reads.length > 0 && { reads }) };
  const defaults = { ...recipe, ...(!isOther && { variant: "plain_network" }), brain, validation_episodes: 256 };
  return { ...(withChanges(defaults, changes) as object), world };
}

export function resolveRecipe(config: unknown, { resolveWorld, loader }: Lookups): Recipe {
  const { brain: changes = {}, world, curriculum, init, ...given } = parse(recipeSchema, withTaskDefaults(config));
  const worlds = beneath(["world"], () => resolveWorlds(world, resolveWorld));
  const brain = beneath(["brain"], () => {
    const design = designOf(given.variant, changes);
    if (design.reads) design.reads = withRetinaSize(design.reads, worlds);
    checkArchitecture(architectureOf(design));
    return design;
  });
  beneath(["ppo"], () => checkShape(given.ppo, brain));
  const model = init && beneath(["init", "file"], () => loader.find(init.file, taskIn(world)).model);
  if (model === null) throw new ConfigError(["init", "file"], `expected a brain, got the script ${init?.file}`);
  const equip = (own: World) => withExtensions(own, extensionsOf(architectureOf(brain)));
  const scenarios = beneath(["curriculum"], () => findScenarios([curriculum].flat(), loader.folder));
  const recipe: Recipe = {
    ...given,
    brain,
    worlds: worlds.map(equip),
    curriculum: scenarios.map((scenario) => ({ ...scenario, world: equip(scenario.world) })),
    init: model ? { model, modules: init?.modules ?? null } : null,
  };
  const needed = practiceWorlds(recipe).length;
  if (needed > given.ppo.envs)
    throw new ConfigError(["ppo", "envs"], `expected at least ${needed}, for all the worlds, got ${given.ppo.envs}`);
  return recipe;
}
