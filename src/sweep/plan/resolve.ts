// Resolves a plan into its conditions, every one of them checked.

import { createRequire } from "node:module";
import { withExtensions } from "../../config/extensions.js";
import { LIMITS } from "../../config/limits.js";
import { MAPS } from "../../config/maps.js";
import { blameChange, type Change, shareChanges, withChanges } from "../../config/overrides.js";
import { isRecord, keepsOrder, parse, respell, spelling } from "../../config/parsing.js";
import { countSeeds, parseSeeds } from "../../config/seeds.js";
import { taskIn } from "../../config/task-world.js";
import { WORLD_KEYS } from "../../config/world.js";
import { beneath, ConfigError } from "../../errors.js";
import { subjectOf } from "../../policies/agent.js";
import { AGENT_KEYS, type Lookups, SAMPLING } from "../../policies/node/loader.js";
import { USUAL_MEASURES, usualMeasuresIn } from "../../rollout/measures.js";
import { sizeOf } from "../../rollout/occupancy.js";
import { type Axis, cellsOf, columnOf, controlLevels, gridAxes, nameOf, variantAxis } from "./axes.js";
import { sampleAxis } from "./design.js";
import { type Condition, lifetimeOfCondition, type Plan, sectionSharer } from "./plan.js";
import { type PlanConfig, planSchema } from "./schema.js";

export interface Resolution {
  plan: Plan;
  /** Moves a mistake in one condition's world to the place in the plan that caused it. */
  blame(condition: number, error: unknown): never;
}

function blameChanges(changes: readonly Change[], name: string, error: unknown): never {
  if (!(error instanceof ConfigError)) throw error;
  const blamed = blameChange(changes, error);
  if (blamed) throw blamed;
  const isAgentKey = Object.hasOwn(AGENT_KEYS, error.path[0] ?? "");
  const context = changes.length > 0 && !error.problem.startsWith("unknown key") ? ` (in the condition ${name})` : "";
  throw new ConfigError(isAgentKey ? error.path : ["world", ...error.path], error.problem + context);
}

function baseWorldOf(given: Record<string, unknown>): Record<string, unknown> {
  const known = Object.keys(WORLD_KEYS);
  const world = isRecord(given.world) ? respell(given.world, known) : {};
  const loose = known.filter((key) => given[key] !== undefined);
  const repeated = loose.find((key) => key in world);
  if (repeated) throw new ConfigError([repeated], "is given both here and under world; expected one or the other");
  const misplaced = Object.keys(AGENT_KEYS).find((key) => key in world);
  if (misplaced) throw new ConfigError(["world", misplaced], "is not part of a world; expected it at the top level");
  return { ...world, ...Object.fromEntries(loose.map((key) => [key, given[key]])) };
}

/** A grid's label is the whole value of its key, so nothing else may set that key, or even add to it. */
function requireAlone(where: "grid" | "sample", varied: readonly string[], others: readonly Change[]): void {
  const clash = others.find(({ keys }) => varied.includes(keys.join(".")));
  if (clash) throw new ConfigError(clash.origin, `is also a key of the ${where}; expected it in one or the other`);
}

function splitAgent(config: unknown) {
  const { agent = [], world = [] } = Object.groupBy(Object.entries(config as object), ([key]) =>
    Object.hasOwn(AGENT_KEYS, key) ? "agent" : "world",
  );
  return { agent: Object.fromEntries(agent), world: Object.fromEntries(world) };
}

/** The first condition is the control by default, and an object from a program may have lost which that was. */
function requireKnownFirst(conditions: unknown): void {
  if (!isRecord(conditions) || keepsOrder(conditions)) return;
  const names = Object.keys(conditions).map(spelling);
  const numbers = names.filter((name) => /^(0|[1-9]\d*)$/.test(name));
  if (numbers.length === 0 || numbers.length === names.length || names.includes("control")) return;
  const problem = "expected one, or the conditions in a Map, as JavaScript puts names that are numbers first";
  throw new ConfigError(["control"], problem);
}

/** Names are looked up where nothing can be awaited. */
const loadMeasures = (): typeof import("../own-measures.js") => createRequire(import.meta.url)("../own-measures.js");

const OTHER_COLUMNS = ["condition", "seed", "episode", "map_seed", "survived", "cause_of_death"];

/** `overrides` come from outside the plan, such as from `--set`, and apply to every condition. */
export function resolvePlan(
  config: unknown,
  { resolveWorld, loader }: Lookups,
  overrides: readonly Change[] = [],
): Resolution {
  const given = parse(planSchema, config ?? {});
  const seeds = beneath(["seeds"], () => parseSeeds(given.seeds));
  const named = given.conditions?.size ? [variantAxis(given.conditions)] : [];
  if (given.control === undefined) requireKnownFirst((config as PlanConfig | undefined)?.conditions);
  const grid = gridAxes(given.grid ?? {}, (key, name) =>
    key === "policy" || (key === "map" && !Object.hasOwn(MAPS, spelling(name))) ? loader.fileOf(name) : undefined,
  );
  const base = { ...baseWorldOf(given), ...splitAgent(given).agent };
  const takes = (change: Change) => {
    try {
      const { agent, world } = splitAgent(withChanges(base, [...overrides, change]));
      return Boolean(resolveWorld(world) && loader.resolve(agent, () => {}, taskIn(world)));
    } catch (error) {
      if (error instanceof ConfigError) return !error.problem.includes("whole number");
      throw error;
    }
  };
  const { axis: points, design } =
    given.sample == null ? { axis: undefined, design: undefined } : sampleAxis(given.sample, takes);
  const axes = [...(points ? [points] : []), ...grid, ...named];
  if (design?.kind === "sobol" && axes.length > 1)
    throw new ConfigError(
      [named[0] ? "conditions" : "grid"],
      "expected none beside a Sobol design, whose indices are of one setting",
    );
  const changesOn = (some: readonly Axis[]) => some.flatMap(({ levels }) => levels.flatMap(({ changes }) => changes));
  requireAlone(
    "grid",
    grid.map(({ key }) => key),
    [...overrides, ...changesOn(named)],
  );
  requireAlone("sample", design?.keys ?? [], [...overrides, ...changesOn([...grid, ...named])]);

  const cells = cellsOf(axes);
  const total = countSeeds(seeds) * given.episodes * cells.length;
  if (total > LIMITS.episodes)
    throw new ConfigError(["seeds"], `expected at most ${LIMITS.episodes} episodes in all, got ${total}`);
  const controls = controlLevels(axes, given.control);
  const levelsOf = (cell: number[]) => axes.flatMap(({ levels }, axis) => levels[cell[axis] ?? 0] ?? []);
  const changes = shareChanges(
    overrides,
    cells.map((cell) => levelsOf(cell).flatMap((level) => level.changes)),
  );

  const taken = [
    ...OTHER_COLUMNS,
    ...USUAL_MEASURES.built_in,
    ...[...axes.map(({ key }) => key), ...(design?.keys ?? [])].map(columnOf),
  ];
  const measured = given.measures == null ? undefined : loadMeasures().resolveMeasures(given.measures, taken);
  // A parameter passes over a condition whose policy lacks it, such as a baseline, but some policy must take it.
  const [untaken, takenParams] = [new Map<string, () => never>(), new Set<string>()];
  const share = sectionSharer();
  const conditions = cells.map((cell, index): Condition => {
    const labels = levelsOf(cell).map(({ label }) => label);
    const { agent: asked, world } = splitAgent(withChanges(base, changes[index] ?? []));
    const drawn = points?.levels[cell[0] ?? 0]?.changes.map(({ keys, value }) => [keys.join("."), value]);
    const control = axes.reduce((at, { levels }, axis) => at * levels.length + (controls[axis] ?? cell[axis] ?? 0), 0);
    try {
      const isOwn = (key: string) =>
        changes[index]?.some(
          ({ keys, origin }) => origin[0] === "conditions" && keys[0] === "params" && keys[1] === key,
        );
      const agent = loader.resolve(
        asked,
        (key, error) => {
          if (isOwn(key)) throw error;
          if (!untaken.has(key))
            untaken.set(key, () => blameChanges(changes[index] ?? [], nameOf(axes, labels), error));
        },
        taskIn(world),
      );
      for (const key of Object.keys(agent.params ?? {})) takenParams.add(spelling(key));
      if (agent.sample) takenParams.add(SAMPLING);
      const name = nameOf(axes, labels) || agent.policy;
      const own = subjectOf(
        agent,
        loader.models,
        withExtensions(resolveWorld(world), measured?.extensions ?? []),
      ).world;
      return {
        name,
        labels,
        ...(drawn && { sampled: Object.fromEntries(drawn) }),
        ...agent,
        world: share(own),
        control: control === index ? null : control,
      };
    } catch (error) {
      return blameChanges(changes[index] ?? [], nameOf(axes, labels), error);
    }
  });

  for (const [key, refuse] of untaken) if (!takenParams.has(key)) refuse();
  const counted = given.occupancy
    ? conditions.reduce((sum, { world }) => sum + sizeOf(world).width * sizeOf(world).height, 0)
    : 0;
  if (counted > LIMITS.occupancyCells)
    throw new ConfigError(
      ["occupancy"],
      `expected at most ${LIMITS.occupancyCells} cells over all the conditions, got ${counted}`,
    );
  if (
    given.episodes > LIMITS.lifeEpisodes &&
    conditions.some((condition) => lifetimeOfCondition(condition, loader.models) > 1)
  ) {
    const problem = `expected at most ${LIMITS.lifeEpisodes} where learning carries over, got ${given.episodes}`;
    throw new ConfigError(["episodes"], problem);
  }

  const usual = usualMeasuresIn(conditions);
  if (usual.built_in.includes("score") && measured?.measures.own.some(({ name }) => name === "score"))
    throw new ConfigError(["measures", "score"], "is the name of a built-in measure under a goal; expected another");

  const summaries = axes.map(({ key, levels }) => ({ key, labels: levels.map(({ label }) => label) }));
  return {
    plan: {
      title: given.title ?? null,
      seeds,
      episodes: given.episodes,
      axes: summaries,
      conditions,
      measures: { ...usual, ...measured?.measures },
      occupancy: given.occupancy,
      design,
      models: loader.models,
    },
    blame: (index, error) => blameChanges(changes[index] ?? [], conditions[index]?.name ?? "", error),
  };
}
