// The options of a batch and of its resets.

import * as z from "zod";
import { extensionsBehind, extensionsIn, retinaSizeIn, withExtensions, withRetinaSize } from "../config/extensions.js";
import { resolveLesion } from "../config/lesions.js";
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
  /** Senses or signals to blank in every world, as its own `withhold` does. */
  lesion?: string | readonly string[];
  /** Whether to fill `rewardComponents`. */
  rewardComponents?: boolean;
}

export interface ResolvedOptions {
  envs: number;
  worlds: World[];
  autoreset: AutoresetMode;
  observe: string[] | null;
  /** It is in the worlds already, and is kept for those that may replace them. */
  lesion?: string[];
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
  lesion: z.union([list(text(), 0, 200, "senses or signals"), text().transform((name) => [name])]).default([]),
  rewardComponents: flag().default(false),
});

export const resetSchema = section({
  seed: whole(0, LIMITS.seed).optional(),
  episodes: checkedLater,
  seeds: checkedLater,
  mask: checkedLater,
}) as z.ZodType<{ seed?: number }>;

/** A batch feeds a trainer, so a task's layouts are those for training unless it says otherwise. */
export type WorldResolver = (world: unknown) => World;
const resolveForTraining: WorldResolver = (world) => resolveWorld(world, "train");

function resolveEach(given: unknown, envs: number, resolve: WorldResolver): World[] {
  if (!Array.isArray(given)) return [resolve(given)];
  if (given.length < 1 || given.length > envs) {
    throw new ConfigError([], `expected 1 to ${envs} worlds, at most one for each environment, got ${given.length}`);
  }
  return given.map((world, index) => beneath([index], () => resolve(world)));
}

function resolveWorlds(
  given: unknown,
  { envs, lesion = [] }: Pick<ResolvedOptions, "envs" | "lesion">,
  resolve: WorldResolver,
) {
  const blind = (world: World) => ({ ...world, withhold: [...new Set([...(world.withhold ?? []), ...lesion])] });
  const worlds = beneath(["world"], () => resolveEach(given, envs, resolve));
  return lesion.length > 0 ? worlds.map(blind) : worlds;
}

export function resolveOptions(options: BatchOptions = {}, resolve = resolveForTraining): ResolvedOptions {
  const { envs, autoreset, observe, lesion, rewardComponents } = parse(optionsSchema, options);
  const needed = beneath(["observe"], () => extensionsBehind(observe ?? []));
  beneath(["lesion"], () => resolveLesion(lesion));
  const given = resolveWorlds(options?.world, { envs, lesion }, resolve);
  const size = beneath(["world"], () => retinaSizeIn(given));
  const worlds = given.map((world) => withExtensions(world, needed, size));
  const named = observe ? withRetinaSize(observe, worlds) : null;
  return { envs, worlds, autoreset, observe: named, ...(lesion.length > 0 && { lesion }), rewardComponents };
}

/** Worlds to take the place of a batch's own. They get its extensions and its lesion, so that its arrays stay as they are. */
export function resolveNextWorlds(given: unknown, options: ResolvedOptions, resolve = resolveForTraining): World[] {
  const [held, size] = [extensionsIn(options.worlds), retinaSizeIn(options.worlds)];
  const worlds = resolveWorlds(given, options, resolve).map((world) => withExtensions(world, held, size));
  const added = extensionsIn(worlds).find((name) => !held.includes(name));
  if (added)
    throw new ConfigError(["world", "extensions", added], "expected only extensions that the batch was created with");
  beneath(["world"], () => retinaSizeIn([...options.worlds, ...worlds]));
  return worlds;
}
