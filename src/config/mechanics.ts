// The keys of what BIONG's world lacks. Each is off unless it is given.

import type * as z from "zod";
import { ConfigError } from "../errors.js";
import { switchable } from "./extensions.js";
import { LIMITS } from "./limits.js";
import { choice, flag, list, real, section, text, whole } from "./parsing.js";

const share = real(0, 1);

export const PLUME_KEYS = {
  wind: share.default(0).describe("How much further the smell carries downwind than against it or across"),
  wind_to: choice(["up", "down", "left", "right", "any"]).default("any").describe("`any` is drawn for each episode"),
  patchiness: share.default(0).describe("The share of cells where there is nothing to smell, at any moment"),
};

export const GOAL_KEYS = {
  meals: whole(0, LIMITS.memoryTicks).default(0).describe("How many to eat. They earn the share that is left"),
  home: share
    .default(0)
    .describe("The share of the score for getting to a shelter after those meals, when food no longer smells"),
  time: share.default(0).describe("The share for living to `max_ticks`, earned tick by tick"),
  death: share.default(0).describe("The share of its score that a spider loses by dying"),
  shaping: real(0, 1e6).default(0).describe("Extra reward for each step saved on the walk to the next food, or home"),
  world_reward: real(0, 1e6).default(0).describe("Extra reward: the world's own, times this"),
};

export const MECHANICS_KEYS = {
  goal: switchable(section(GOAL_KEYS)).optional().describe("What an episode scores. The reward then adds up to that"),
  plume: switchable(section(PLUME_KEYS)).optional().describe("The smell of food follows open paths, and the wind"),
  bite_damage: share.optional().describe("The health that every bite takes; 1 kills. Otherwise 0.08 to 0.16"),
  harmless_kind: flag().optional().describe("The predators of one name, drawn for each life, never bite"),
  guard_ticks: whole(0, LIMITS.memoryTicks)
    .optional()
    .describe("Predators sit on the food instead of hunting, and change places this often"),
  withhold: list(text(), 0, 200, "senses or signals").optional().describe("Senses or signals that no policy gets"),
};

type Keys = typeof MECHANICS_KEYS;
export type Mechanics = { [Key in keyof Keys]?: z.output<Keys[Key]> };

const isOn = (value: unknown) => Boolean(value) && !(Array.isArray(value) && value.length === 0);

/** So that a world is the same, whether a mechanic was left out or switched off. */
export const withoutIdleMechanics = <W extends Mechanics>(world: W): W =>
  Object.fromEntries(Object.entries(world).filter(([key, value]) => !(key in MECHANICS_KEYS) || isOn(value))) as W;

export const hasMechanics = (world: Mechanics) => Object.keys(MECHANICS_KEYS).some((key) => key in world);

export function checkMechanics({ goal, harmless_kind, guard_ticks, bite_damage }: Mechanics, names: string[]): void {
  const [needy] = Object.entries({ harmless_kind, guard_ticks, bite_damage }).find(([, value]) => value) ?? [];
  if (needy && names.length === 0) throw new ConfigError([needy], "would change nothing; expected a predator");
  if (harmless_kind && new Set(names).size < 2)
    throw new ConfigError(["harmless_kind"], `expected predators of two names or more, got only ${names[0]}`);
  if (!goal) return;
  if (goal.home > 0 && goal.time > 0)
    throw new ConfigError(
      ["goal", "home"],
      `expected 0 beside time, as getting home ends the episode, got ${goal.home}`,
    );
  if (goal.meals === 0 && goal.time < 1)
    throw new ConfigError(["goal", "meals"], "expected at least 1, unless time is the whole of the score, got 0");
  if (goal.meals > 0 && goal.time === 1)
    throw new ConfigError(["goal", "meals"], `expected 0, as time is the whole of the score, got ${goal.meals}`);
}
