// The schema of a world, and its resolution into plain numbers.

import type * as z from "zod";
import { beneath, ConfigError } from "../errors.js";
import { LIMITS } from "./limits.js";
import { countFoodCells, type GameMap, resolveMap } from "./map.js";
import { MAPS } from "./maps.js";
import { choice, keysOf, list, nameOr, parse, real, section, text, whole } from "./parsing.js";
import { MEMORY_TTL, NOISE_PRESETS, PERCEPTION, PREDATOR_PRESETS, THRESHOLDS } from "./presets.js";
import { REWARD_PRESETS, type RewardValues } from "./rewards.js";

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
  return !onlyRewards && /(hunger|fatigue)_cost$|_fatigue$|debt|_decay$/.test(key) ? share : weight;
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

export const WORLD_KEYS = {
  rules: choice(["grounded", "biong"]).default("grounded").describe("Whether memory holds only what was perceived"),
  map: nameOr(choice(keysOf(MAPS), " or a map of your own"), section({ terrain: rows, spawn: rows.optional() }))
    .default("central_burrow")
    .describe("A built-in map, a map file, or rows of terrain and spawn cells"),
  max_ticks: whole(1, LIMITS.ticks).default(120).describe("An episode still alive after this many steps is truncated"),
  food_count: whole(1, LIMITS.foods).default(4).describe("Foods on the map at any time"),
  day_length: whole(0, LIMITS.memoryTicks).default(36).describe("Ticks of daylight"),
  night_length: whole(0, LIMITS.memoryTicks).default(24).describe("Ticks of night"),
  vision_range: whole(0, LIMITS.visionRange).default(4).describe("The spider's sight by day, in cells"),
  food_smell_range: whole(0, LIMITS.smellRange).default(10).describe("How far the spider smells food"),
  predator_smell_range: whole(0, LIMITS.smellRange).default(7).describe("How far the spider smells predators"),
  predators: list(
    nameOr(choice(keysOf(PREDATOR_PRESETS), " or a whole profile"), profile),
    1,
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
};

export const worldSchema = section(WORLD_KEYS);

export type PredatorProfile = z.output<typeof profile>;

/** A world as users write it. `map` may also be the path of a map file. */
export type WorldConfig = Omit<z.input<typeof worldSchema>, "map"> & {
  map?: z.input<typeof WORLD_KEYS.map> | (string & {});
};

/** A world with every preset and default filled in. It is itself a valid config. */
export interface World extends Omit<z.output<typeof worldSchema>, keyof Filled>, Filled {}

interface Filled {
  map: GameMap;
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

export function resolveWorld(config: unknown = {}): World {
  const given = parse(worldSchema, config);
  const reward = typeof given.reward === "string" ? { preset: given.reward } : given.reward;
  const noise: Exclude<typeof given.noise, string> =
    typeof given.noise === "string" ? { preset: given.noise } : given.noise;
  const noisePreset = NOISE_PRESETS[noise.preset];
  const drawn = given.map;
  const world: World = {
    ...given,
    map: typeof drawn === "string" ? structuredClone(MAPS[drawn]) : beneath(["map"], () => resolveMap(drawn)),
    predators: given.predators.map((entry) => (typeof entry === "string" ? { ...PREDATOR_PRESETS[entry] } : entry)),
    reward: overlay(REWARD_PRESETS[reward.preset], reward),
    noise: Object.fromEntries(
      keysOf(noisePreset).map((name) => [name, overlay(noisePreset[name], noise[name])]),
    ) as World["noise"],
    perception: overlay(PERCEPTION, given.perception),
    thresholds: overlay(THRESHOLDS, given.thresholds),
    memory_ttl: overlay(MEMORY_TTL, given.memory_ttl),
  };

  const foodCells = countFoodCells(world.map);
  if (world.food_count >= foodCells) {
    throw new ConfigError(
      ["food_count"],
      `expected fewer than the map's ${foodCells} food cells, got ${world.food_count}`,
    );
  }
  if (world.day_length + world.night_length === 0) {
    throw new ConfigError(["day_length"], "expected a day or a night of at least one tick, got 0 for both");
  }
  return world;
}
