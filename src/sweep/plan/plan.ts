// Resolves a plan into its conditions, every one of them checked.

import { resolveLesion } from "../../config/lesions.js";
import { LIMITS } from "../../config/limits.js";
import { withValue } from "../../config/overrides.js";
import { isRecord, parse, respell, spelling } from "../../config/parsing.js";
import { WORLD_KEYS, type World } from "../../config/world.js";
import type { Agent } from "../../engine/policy.js";
import { beneath, ConfigError, type KeyPath } from "../../errors.js";
import {
  type Axis,
  type Change,
  cellsOf,
  controlLevels,
  gridAxes,
  type Label,
  nameOf,
  VARIANT,
  variantAxis,
} from "./axes.js";
import { lesionSchema, planSchema, policySchema } from "./schema.js";
import { countSeeds, parseSeeds, type Range } from "./seeds.js";

export interface Condition extends Agent {
  name: string;
  /** Its level on each of the plan's axes. */
  labels: Label[];
  world: World;
  /** The index of the condition that it is compared with. */
  control: number | null;
}

export interface Plan {
  title: string | null;
  seeds: Range[];
  /** Of each seed. */
  episodes: number;
  axes: { key: string; labels: Label[] }[];
  conditions: Condition[];
}

export interface Resolution {
  plan: Plan;
  /** Moves a mistake in one condition's world to the place in the plan that caused it. */
  blame(condition: number, error: unknown): never;
}

const sharedDepth = (a: KeyPath, b: KeyPath) =>
  a.findIndex((key, depth) => spelling(String(key)) !== spelling(String(b[depth]))) >>> 0;

/** Whether one of two paths lies at or under the other. */
export const overlap = (a: KeyPath, b: KeyPath) => sharedDepth(a, b) >= Math.min(a.length, b.length);

function blameChanges(changes: readonly Change[], name: string, error: unknown): never {
  if (!(error instanceof ConfigError)) throw error;
  const cause = changes.findLast(({ keys }) => overlap(keys, error.path));
  if (cause) throw new ConfigError([...cause.origin, ...error.path.slice(cause.keys.length)], error.problem);
  const isAgentKey = error.path[0] === "policy" || error.path[0] === "lesion";
  const context = changes.length > 0 && !error.problem.startsWith("unknown key") ? ` (in the condition ${name})` : "";
  throw new ConfigError(isAgentKey ? error.path : ["world", ...error.path], error.problem + context);
}

function baseWorldOf(given: Record<string, unknown>): Record<string, unknown> {
  const known = Object.keys(WORLD_KEYS);
  const world = isRecord(given.world) ? respell(given.world, known) : {};
  const loose = known.filter((key) => given[key] !== undefined);
  const repeated = loose.find((key) => key in world);
  if (repeated) throw new ConfigError([repeated], "is given both here and under world; expected one or the other");
  const misplaced = ["policy", "lesion"].find((key) => key in world);
  if (misplaced) throw new ConfigError(["world", misplaced], "is not part of a world; expected it at the top level");
  return { ...world, ...Object.fromEntries(loose.map((key) => [key, given[key]])) };
}

/** A key that both the grid and a named condition set would silently lose one of its values. */
function requireNoClash(axes: readonly Axis[]): void {
  const gridKeys = new Set(axes.map(({ key }) => key));
  const changes = axes.find(({ key }) => key === VARIANT)?.levels.flatMap((level) => level.changes) ?? [];
  const clash = changes.find(({ keys }) => gridKeys.has(keys.join(".")));
  if (clash) throw new ConfigError(clash.origin, "is also a key of the grid; expected it in one or the other");
}

/** `overrides` come from outside the plan, such as from `--set`, and apply to every condition. */
export function resolvePlan(
  config: unknown,
  resolveWorld: (world: unknown) => World,
  overrides: readonly Change[] = [],
): Resolution {
  const given = parse(planSchema, config ?? {});
  const seeds = beneath(["seeds"], () => parseSeeds(given.seeds));
  const named = Object.keys(given.conditions ?? {}).length > 0 ? [variantAxis(given.conditions ?? {})] : [];
  const axes = [...gridAxes(given.grid ?? {}), ...named];
  requireNoClash(axes);
  const varied = overrides.find(({ keys }) => axes.some(({ key }) => key === keys.join(".")));
  if (varied)
    throw new ConfigError(varied.origin, "is varied by the plan's grid, so it cannot also be set for every condition");

  const cells = cellsOf(axes);
  const total = countSeeds(seeds) * given.episodes * cells.length;
  if (total > LIMITS.episodes)
    throw new ConfigError(["seeds"], `expected at most ${LIMITS.episodes} episodes in all, got ${total}`);
  const controls = controlLevels(axes, given.control);
  const base = { ...baseWorldOf(given), policy: given.policy, lesion: given.lesion };
  const levelsOf = (cell: number[]) => axes.flatMap(({ levels }, axis) => levels[cell[axis] ?? 0] ?? []);
  const changesOf = (cell: number[]) => [...overrides, ...levelsOf(cell).flatMap(({ changes }) => changes)];

  const conditions = cells.map((cell, index): Condition => {
    const labels = levelsOf(cell).map(({ label }) => label);
    const changed = changesOf(cell).reduce<unknown>(
      (config, { keys, value, origin }) => beneath(origin, () => withValue(config, keys, value)),
      base,
    );
    const { policy: policyName, lesion: lesionNames, ...world } = changed as Record<string, unknown>;
    const control = axes.reduce((at, { levels }, axis) => at * levels.length + (controls[axis] ?? cell[axis] ?? 0), 0);
    try {
      const policy = beneath(["policy"], () => parse(policySchema, policyName));
      const lesion = beneath(["lesion"], () => resolveLesion([parse(lesionSchema, lesionNames) ?? []].flat()));
      const name = nameOf(axes, labels) || policy;
      return { name, labels, policy, lesion, world: resolveWorld(world), control: control === index ? null : control };
    } catch (error) {
      return blameChanges(changesOf(cell), nameOf(axes, labels), error);
    }
  });

  const summaries = axes.map(({ key, levels }) => ({ key, labels: levels.map(({ label }) => label) }));
  return {
    plan: { title: given.title ?? null, seeds, episodes: given.episodes, axes: summaries, conditions },
    blame: (index, error) => blameChanges(changesOf(cells[index] ?? []), conditions[index]?.name ?? "", error),
  };
}
