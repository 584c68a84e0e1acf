// The options of a batch and of its resets.

import type * as z from "zod";
import { extensionsBehind, withExtensions } from "../config/extensions.js";
import { LIMITS } from "../config/limits.js";
import { choice, flag, keysOf, list, parse, section, text, whole } from "../config/parsing.js";
import { resolveWorld, type World, type WorldConfig } from "../config/world.js";
import { beneath, ConfigError } from "../errors.js";
import { Autoreset } from "./generated/layout.js";

export type AutoresetMode = keyof typeof Autoreset;

export interface BatchOptions {
  /** How many environments; 1 by default. */
  envs?: number;
  /** One world, or a list of them: slot i then gets world i modulo their number. */
  world?: WorldConfig | readonly WorldConfig[];
  /** What happens to a slot whose episode ends, as in Gymnasium; "next_step" by default. */
  autoreset?: AutoresetMode;
  /** The interfaces or signals that make up a row, end to end; all 75 signals by default. */
  observe?: readonly string[];
  /** Whether to fill `rewardComponents`. */
  rewardComponents?: boolean;
}

export interface ResolvedOptions {
  envs: number;
  worlds: World[];
  autoreset: AutoresetMode;
  observe: string[] | null;
  rewardComponents: boolean;
}

export interface ResetOptions {
  /** Slot i plays episodes i, i + envs, i + 2·envs … of this seed. */
  seed?: number;
  /** With `seed`, each slot's first episode. With `seeds`, where each slot's count starts. */
  episodes?: ArrayLike<number>;
  /** A seed for each slot, which plays its episodes 0, 1, 2 … */
  seeds?: ArrayLike<number>;
  /** Which slots to reset; all by default. */
  mask?: ArrayLike<number | boolean>;
}

export const threadsSchema = whole(1, LIMITS.threads).optional();

const checkedLater = text().optional().catch(undefined);

const optionsSchema = section({
  envs: whole(1, 2 ** 24).default(1),
  threads: threadsSchema,
  world: checkedLater,
  autoreset: choice(keysOf(Autoreset)).default("next_step"),
  observe: list(text(), 1, 1024, "interfaces or signals").optional(),
  rewardComponents: flag().default(false),
});

export const resetSchema = section({
  seed: whole(0, LIMITS.seed).optional(),
  episodes: checkedLater,
  seeds: checkedLater,
  mask: checkedLater,
}) as z.ZodType<{ seed?: number }>;

function resolveWorlds(given: unknown, envs: number, resolve: (world: unknown) => World): World[] {
  if (!Array.isArray(given)) return [resolve(given)];
  if (given.length < 1 || given.length > envs) {
    throw new ConfigError([], `expected 1 to ${envs} worlds, at most one for each environment, got ${given.length}`);
  }
  return given.map((world, index) => beneath([index], () => resolve(world)));
}

export function resolveOptions(options: BatchOptions = {}, resolve = resolveWorld): ResolvedOptions {
  const { envs, autoreset, observe, rewardComponents } = parse(optionsSchema, options);
  const needed = beneath(["observe"], () => extensionsBehind(observe ?? []));
  const given = beneath(["world"], () => resolveWorlds(options?.world, envs, resolve));
  const worlds = given.map((world) => withExtensions(world, needed));
  return { envs, worlds, autoreset, observe: observe ?? null, rewardComponents };
}
