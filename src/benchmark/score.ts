// Scores any policy on the benchmark, beside its baselines.

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { expecting, flag, list, parse, section, text } from "../config/parsing.js";
import { parseSeeds } from "../config/seeds.js";
import { levelSchema } from "../config/task-world.js";
import { LEVELS, type TaskName } from "../config/tasks.js";
import { beneath, ConfigError } from "../errors.js";
import { type HeldPolicies, PolicyLoader, REFERENCE } from "../policies/node/loader.js";
import { Bundle } from "../sweep/bundle/bundle.js";
import { type Plan, runnerOf } from "../sweep/plan/plan.js";
import { runSweep, type SweepOptions } from "../sweep/sweep.js";
import { requireHoldout } from "../train/recipe.js";
import { runOf, type Standing, standingsOf } from "./standings.js";
import { type Entrant, suitePlan, TASK_NAMES, taskSchema, tasksSchema } from "./suite.js";

/** A policy's name or file, or one for each of several training runs. */
type Runs = string | readonly string[];

export interface ScoreConfig {
  /** For all the tasks, or for each by its name. */
  policy: Runs | Partial<Record<TaskName, Runs>>;
  /** By default all, or those that `policy` names. */
  tasks?: readonly TaskName[] | undefined;
  levels?: readonly number[] | undefined;
  /** "0..999" by default. */
  seeds?: string | undefined;
  /** Whether a brain draws its actions, instead of taking the best. */
  sample_actions?: boolean | undefined;
}

export type ScoreOptions = Omit<SweepOptions, "shard" | "transitions">;

export interface ScoreResult extends Omit<Standing, "name"> {
  /** `reference`, `oracle`, which reads the true state, and `random`. */
  baselines: Standing[];
  episodes: number;
  steps: number;
  digest: string;
}

const POLICY = "policy";
const BASELINES = [REFERENCE, "oracle", "random"];

const runsSchema = z.union(
  [text().transform((name) => [name]), list(text(), 1, 100, "runs")],
  expecting("a policy, or a list of its runs"),
);

const configSchema = section({
  policy: z.union([runsSchema, section(Object.fromEntries(TASK_NAMES.map((task) => [task, runsSchema.optional()])))]),
  tasks: list(taskSchema, 1, TASK_NAMES.length, "tasks").optional(),
  levels: list(levelSchema, 1, LEVELS.length, "levels").default([...LEVELS]),
  seeds: z.union([text(), z.number()]).default("0..999"),
  sample_actions: flag().default(false),
});

export function scorePlan(config: ScoreConfig, held?: HeldPolicies): Plan {
  const { policy, levels, seeds, sample_actions, ...given } = parse(configSchema, config);
  const named = Array.isArray(policy) ? undefined : TASK_NAMES.filter((task) => policy[task]);
  const tasks = [...new Set(beneath(["policy"], () => parse(tasksSchema, given.tasks ?? named)))];
  const runsFor = (task: TaskName) => (Array.isArray(policy) ? policy : (policy[task] ?? []));
  const runs = Math.max(...tasks.map((task) => runsFor(task).length));
  const short = tasks.find((task) => runsFor(task).length < Math.max(1, runs));
  if (short)
    throw new ConfigError(["policy", short], `expected ${runs || 1} for every task, got ${runsFor(short).length}`);
  const idle = named?.find((task) => !tasks.includes(task));
  if (idle)
    throw new ConfigError(["policy", idle], `would not be played; expected it among the tasks, ${tasks.join(", ")}`);

  const loader = new PolicyLoader(".", held);
  const entrant = (name: string, agent: (task: TaskName) => object): Entrant => ({
    name,
    agentFor: (task) => loader.resolve(agent(task), undefined, task),
  });
  const entrants = [
    ...Array.from({ length: runs }, (_, run) =>
      entrant(runs > 1 ? runOf(POLICY, run) : POLICY, (task) => ({ policy: runsFor(task)[run], sample_actions })),
    ),
    ...BASELINES.map((name) => entrant(name, () => ({ policy: name }))),
  ];
  const ranges = beneath(["seeds"], () => requireHoldout(parseSeeds(seeds)));
  const about = { title: "The salticid benchmark", seeds: ranges, models: loader.models };
  return suitePlan(about, tasks, [...new Set(levels)].sort(), entrants);
}

export async function runScore(plan: Plan, options: ScoreOptions): Promise<ScoreResult> {
  if (options.csv && !options.out) throw new ConfigError(["csv"], "needs a folder to write to; expected out as well");
  const out = options.out ?? (await mkdtemp(join(tmpdir(), "salticid-score-")));
  try {
    const { episodes, steps, digest } = await runSweep({ plan, runner: runnerOf(plan) }, { ...options, out });
    const [own, ...baselines] = (await standingsOf(await Bundle.open(out))) as [Standing, ...Standing[]];
    return { runs: own.runs, mean: own.mean, tasks: own.tasks, baselines, episodes, steps, digest };
  } finally {
    if (options.out === undefined) await rm(out, { recursive: true, force: true });
  }
}

export const score = async (config: ScoreConfig, options: ScoreOptions = {}) => runScore(scorePlan(config), options);
