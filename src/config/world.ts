// The schema of a world, and its resolution into plain numbers.

import * as z from "zod";
import { beneath, ConfigError } from "../errors.js";
import { extensionsSchema } from "./extensions.js";
import { resolveLesion } from "./lesions.js";
import { LIMITS } from "./limits.js";
import { type GameMap, requireRoomForFood, resolveMap } from "./map.js";
import { checkPool, inSplit, type MapPool, mapPoolSchema, SPLITS, type Split, seedsOfPool } from "./map-pool.js";
import { MAPS } from "./maps.js";
import { checkMechanics, MECHANICS_KEYS, withoutIdleMechanics } from "./mechanics.js";
import { choice, keysOf, list, mapping, nameOr, parse, real, section, text, whole } from "./parsing.js";
import { MEMORY_TTL, NOISE_PRESETS, PERCEPTION, PREDATOR_PRESETS, THRESHOLDS } from "./presets.js";
import { choicesIn } from "./randomise.js";
import { REWARD_PRESETS, type RewardValues } from "./rewards.js";
import { startSchema } from "./start.js";
import { levelSchema, withTask } from "./task-world.js";
import { TASKS } from "./tasks.js";

const share = real(0, 1);
const weight = real(-1e6, 1e6);

/** Optional numbers under the keys of `defaults`, each in the range that `rangeOf` gives it. */
function overrides<T extends Record<string, number>>(defaults: T, rangeOf: (key: string) => z.ZodNumber) {
  const entries = keysOf(defaults).map((key) => [key, rangeOf(key).optional()]);
  return Object.fromEntries(entries) as { [Key in keyof T]: z.ZodOptional<z.ZodNumber> };
}

function perceptionRange(key: string): z.ZodNumber {
  if (key.startsWith("night_vision_")) return whole(0, LIMITS.visionRange);
  if (key === "lizard_detection_range_motion_bonus") return real(0, 8);
  if (key.startsWith("lizard_detection_range_")) return real(0, LIMITS.visionRange);
  if (key.endsWith("_half_angle")) return real(0, 180);
  if (key === "percept_trace_ttl") return real(0, LIMITS.traceTicks);
  if (key === "max_scan_age") return real(0, LIMITS.memoryTicks);
  if (key === "perceptual_delay_ticks") return real(0, LIMITS.delayTicks);
  return key === "perceptual_delay_noise" ? real(0, 100) : share;
}

/** What changes the body is a share of it; what only changes the reward is any weight. */
function rewardRange(key: string): z.ZodNumber {
  const onlyRewards = /_pressure$|_penalty$/.test(key);
  return !onlyRewards && /(hunger|fatigue)_cost$|_fatigue$|debt|_decay$|_relief$/.test(key) ? share : weight;
}

const noiseSection = <Name extends keyof typeof NOISE_PRESETS.none>(name: Name) =>
  section(
    overrides(NOISE_PRESETS.none[name], (key) => (key.endsWith("_slip_factor") ? real(0, 100) : share)),
  ).optional();

const rewardName = choice(keysOf(REWARD_PRESETS));
const noiseName = choice(keysOf(NOISE_PRESETS));
const rows = list(text(), 2, LIMITS.mapSide, "rows");

const profile = section({
  name: text().describe("Identifies this kind of predator"),
  vision_range: whole(0, LIMITS.visionRange),
  smell_range: whole(0, LIMITS.smellRange),
  detection_style: choice(["visual", "olfactory"]),
  move_interval: whole(1, LIMITS.memoryTicks).describe("Ticks between its moves"),
  detection_threshold: share,
});

const USUAL_TICKS = 120;

/** Unlike the benchmark's tasks, it follows the length of a day. */
const TEN_DAYS = { days: 10, reward: { rest_hunger_relief: 0 } };

export const WORLD_KEYS = {
  rules: choice(["grounded", "biong"]).default("grounded").describe("Whether memory holds only what was perceived"),
  task: choice(["ten_days", ...keysOf(TASKS)])
    .optional()
    .describe("Other defaults: a task of the benchmark, or `ten_days`, in which sleep feeds nobody"),
  level: levelSchema.optional().describe("Of a benchmark task; 1 by default"),
  split: choice(keysOf(SPLITS))
    .optional()
    .describe(
      "Which layouts a pool gives. A task's default is `test` in a sweep, and `train` in training and in a batch",
    ),
  map: z
    .union([
      choice(keysOf(MAPS), " or a map of your own"),
      section({ terrain: rows, spawn: rows.optional() }),
      mapPoolSchema,
    ])
    .default("central_burrow")
    .describe("A built-in map, a map file, rows of terrain and spawn cells, or a pool of generated maps"),
  max_ticks: whole(1, LIMITS.ticks)
    .optional()
    .meta({ default: USUAL_TICKS, description: "An episode still alive after this many steps is truncated" }),
  food_count: whole(1, LIMITS.foods).default(4).describe("Foods on the map at any time"),
  day_length: whole(0, LIMITS.memoryTicks).default(36).describe("Ticks of daylight"),
  night_length: whole(0, LIMITS.memoryTicks).default(24).describe("Ticks of night"),
  vision_range: whole(0, LIMITS.visionRange).default(4).describe("The spider's sight by day, in cells"),
  food_smell_range: whole(0, LIMITS.smellRange).default(10).describe("How far the spider smells food"),
  predator_smell_range: whole(0, LIMITS.smellRange).default(7).describe("How far the spider smells predators"),
  motor_delay: whole(0, LIMITS.delayTicks).default(0).describe("Ticks between choosing an action and doing it"),
  gust_depth: share.default(0).describe("The share of every smell that is lost in a lull"),
  gust_period: whole(2, LIMITS.gustTicks).default(8).describe("Ticks from one gust of smell to the next"),
  predators: list(
    nameOr(choice(keysOf(PREDATOR_PRESETS), " or a whole profile"), profile),
    0,
    LIMITS.predators,
    "predators",
  )
    .default(["lizard"])
    .describe("Preset names or whole profiles"),
  reward: nameOr(
    rewardName,
    section({ preset: rewardName.default("classic"), ...overrides(REWARD_PRESETS.classic, rewardRange) }),
  )
    .default("classic")
    .describe("Reward weights and metabolism: a preset, with or without overrides"),
  noise: nameOr(
    noiseName,
    section({
      preset: noiseName.default("none"),
      visual: noiseSection("visual"),
      olfactory: noiseSection("olfactory"),
      motor: noiseSection("motor"),
      spawn: noiseSection("spawn"),
      predator: noiseSection("predator"),
      delay: noiseSection("delay"),
    }),
  )
    .default("none")
    .describe("A noise level, with or without overrides"),
  perception: section(overrides(PERCEPTION, perceptionRange))
    .default({})
    .describe("Cones, certainty, traces and delay"),
  thresholds: section(overrides(THRESHOLDS, () => weight))
    .default({})
    .describe("When threat, progress and waking apply"),
  memory_ttl: section(overrides(MEMORY_TTL, () => whole(1, LIMITS.memoryTicks)))
    .default({})
    .describe("Ticks that each memory lasts"),
  start: startSchema.nullable().default(null).describe("Named fields to lay over each reset"),
  extensions: extensionsSchema.prefault({}).describe("More signals: `aversion`, `control`, `a5` and `retina`"),
  ...MECHANICS_KEYS,
  randomise: mapping("keys, each with a list or a range")
    .optional()
    .describe("Keys whose values are drawn anew for each episode"),
};

const worldSchema = section(WORLD_KEYS);

export type PredatorProfile = z.output<typeof profile>;

/** A world as users write it. `map` may also be the path of a map file. */
export type WorldConfig = Omit<z.input<typeof worldSchema>, "map"> & {
  map?: z.input<typeof WORLD_KEYS.map> | (string & {});
};

/** A world with every preset and default filled in. It is itself a valid config. */
export interface World extends Omit<z.output<typeof worldSchema>, keyof Filled | "task" | "level" | "split">, Filled {}

/** The world that one episode is played in. */
export type SingleWorld = World & { map: GameMap };

interface Filled {
  map: GameMap | MapPool;
  max_ticks: number;
  predators: PredatorProfile[];
  reward: RewardValues;
  noise: typeof NOISE_PRESETS.none;
  perception: typeof PERCEPTION;
  thresholds: typeof THRESHOLDS;
  memory_ttl: typeof MEMORY_TTL;
}

function overlay<T extends object>(defaults: T, given: object = {}): T {
  const values = given as Partial<T>;
  return Object.fromEntries(keysOf(defaults).map((key) => [key, values[key] ?? defaults[key]])) as T;
}

function fillMap(map: z.output<typeof WORLD_KEYS.map>, split: Split | undefined): World["map"] {
  if (typeof map === "string") return structuredClone(MAPS[map]);
  if (!("pool" in map)) return resolveMap(map);
  checkPool(map);
  return split ? inSplit(map, split) : { ...map, pool: seedsOfPool(map).join("..") };
}

function checkStart({ start, map, predators }: World): void {
  if (!start) return;
  if ("pool" in map) throw new ConfigError(["start"], "needs one map; expected no pool of maps beside it");
  if (start.predators && start.predators.length !== predators.length) {
    const problem = `expected one for each of the world's ${predators.length} predators, got ${start.predators.length}`;
    throw new ConfigError(["start", "predators"], problem);
  }
  if (!start.food) return;
  if (new Set(start.food.map(String)).size < start.food.length)
    throw new ConfigError(["start", "food"], "expected each cell once, got one twice");
  requireRoomForFood(start.food.length, map, ["start", "food"]);
}

/** Over all the maps of a pool. */
export function countCells(map: World["map"]): number {
  if (!("pool" in map)) return map.terrain.join("").length;
  const [first, last] = seedsOfPool(map);
  return (last - first + 1) * map.width * map.height;
}

/** A drawn key takes the place of the world's own, so that must be as a default or a preset leaves it. */
function checkDraws(world: World, randomise: object): void {
  const valueAt = (config: unknown, keys: readonly string[]) =>
    JSON.stringify(keys.reduce((inner, key) => (inner as Record<string, unknown> | undefined)?.[key], config));
  const plain = resolveWorld({ goal: { meals: world.goal?.meals || 1 }, plume: {} });
  const presets = [
    ...Object.values(NOISE_PRESETS).map((noise) => ({ noise })),
    ...Object.values(REWARD_PRESETS).map((reward) => ({ reward })),
    ...Object.values(PREDATOR_PRESETS).map((own) => ({ predators: Array(LIMITS.predators).fill(own) })),
  ];
  for (const { keys } of choicesIn(randomise)) {
    if (keys[0] === "predators" && (keys[2] ?? "name") === "name" && world.extensions.lifetime !== 1)
      throw new ConfigError(["randomise", ...keys], "expected the same predators through a life, or a lifetime of 1");
    const [own, usual] = [valueAt(world, keys), keys.length > 1 ? [plain, ...presets] : [plain]];
    if (own !== undefined && keys[0] !== "withhold" && !usual.some((other) => valueAt(other, keys) === own))
      throw new ConfigError(
        keys,
        "would change nothing, as it is drawn for each episode; expected it here or in randomise",
      );
  }
}

/** `usualSplit` gives the layouts of a task that names none. */
export function resolveWorld(config: unknown = {}, usualSplit: Split = "test"): World {
  const { task: taskName, level: __, split, ...given } = parse(worldSchema, withTask(config, usualSplit));
  const task = taskName && TEN_DAYS;
  const reward = typeof given.reward === "string" ? { preset: given.reward } : given.reward;
  const noise: Exclude<typeof given.noise, string> =
    typeof given.noise === "string" ? { preset: given.noise } : given.noise;
  const noisePreset = NOISE_PRESETS[noise.preset];
  const { max_ticks: _, ...rest } = given;
  // Its keys are in one order, whichever were given, since files hold it as text.
  const world: World = {
    ...withoutIdleMechanics(rest),
    map: beneath(["map"], () => fillMap(given.map, split)),
    max_ticks:
      given.max_ticks ??
      (task ? Math.min(LIMITS.ticks, task.days * (given.day_length + given.night_length)) : USUAL_TICKS),
    predators: given.predators.map((entry) => (typeof entry === "string" ? { ...PREDATOR_PRESETS[entry] } : entry)),
    reward: overlay(overlay(REWARD_PRESETS[reward.preset], task?.reward), reward),
    noise: Object.fromEntries(
      keysOf(noisePreset).map((name) => [name, overlay(noisePreset[name], noise[name])]),
    ) as World["noise"],
    perception: overlay(PERCEPTION, given.perception),
    thresholds: overlay(THRESHOLDS, given.thresholds),
    memory_ttl: overlay(MEMORY_TTL, given.memory_ttl),
  };

  if (!("pool" in world.map)) requireRoomForFood(world.food_count, world.map);
  checkStart(world);
  if (world.day_length + world.night_length === 0) {
    throw new ConfigError(["day_length"], "expected a day or a night of at least one tick, got 0 for both");
  }
  if (split && !("pool" in world.map))
    throw new ConfigError(["split"], "would change nothing; expected a pool of maps");
  beneath(["withhold"], () => resolveLesion(world.withhold ?? []));
  checkMechanics(
    world,
    world.predators.map(({ name }) => name),
  );
  if (world.randomise) checkDraws(world, world.randomise);
  else delete world.randomise;
  return world;
}
