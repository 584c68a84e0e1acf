import { flag, parse, section, text } from "../config/parsing.js";
import { ConfigError } from "../errors.js";
import { checkQueue } from "../jobs/jobs.js";
import type { QueueOptions } from "../jobs/options.js";
import { folderSchema, QUEUE_OPTIONS, RUN_OPTIONS } from "../jobs/options.js";
import { runnableOf } from "../policies/code.js";
import { REVISION } from "./bundle/revisions.js";
import { requirePurity } from "./chunk.js";
import { makePass, type RunOptions } from "./pass.js";
import { type LoadedPlan, loadPlan, type PlanSource } from "./plan/load.js";
import { chunkSizeFor, parseShard, spanOf } from "./spans.js";
import type { Summary } from "./summary.js";

export interface SweepOptions extends RunOptions, QueueOptions {
  /** A folder for the bundle. If it holds part of this sweep, the rest is added. */
  out?: string | undefined;
  /** Whether the bundle also gets the rows as CSV. */
  csv?: boolean | undefined;
  /** Whether the bundle also gets every step of every episode, as a data set. */
  transitions?: boolean | undefined;
  /** "K/N": play only the Kth of N shares, with K from 1. */
  shard?: string | undefined;
}

export interface SweepResult extends Summary {
  /** From the checked plan to the summary, with threads' start and all writing. */
  seconds: number;
  /** Counts only the steps played in this run. */
  steps_per_second: number;
  threads: number;
  /** Those that `out` already held. */
  resumed_episodes: number;
}

const optionsSchema = section({
  ...RUN_OPTIONS,
  ...QUEUE_OPTIONS,
  out: folderSchema.optional(),
  csv: flag().optional(),
  transitions: flag().default(false),
  shard: text().optional(),
});

export async function runSweep({ plan, runner }: LoadedPlan, options: SweepOptions): Promise<SweepResult> {
  const { out, csv, transitions, shard } = parse(optionsSchema, options);
  if ((csv || transitions) && !out)
    throw new ConfigError([csv ? "csv" : "transitions"], "needs a folder to write to; expected out as well");
  const spec = {
    plan,
    shard: shard === undefined ? null : parseShard(shard),
    chunkSize: chunkSizeFor(plan, transitions),
    transitions,
    revision: REVISION,
  };
  const span = spanOf(plan, spec.shard);
  if (
    options.queue !== undefined &&
    Object.values(plan.models).some((bytes) => runnableOf(bytes) && !runnableOf(bytes)?.folder)
  )
    throw new ConfigError(["queue"], "cannot run a policy that lives in another process; expected shards, or a module");
  requirePurity(plan, runner, span);
  options.signal?.throwIfAborted();
  await checkQueue(options.queue);

  const started = performance.now();
  const { summary, progress, threads } = out
    ? await (await import("./bundle/resume.js")).sweepInto(out, spec, { ...options, runner })
    : await makePass(spec, { ...options, runner });
  const seconds = (performance.now() - started) / 1000;
  const { conditions, ...totals } = summary;
  const resumed_episodes = summary.episodes - progress.playedEpisodes;
  return {
    ...totals,
    seconds,
    steps_per_second: progress.playedSteps / seconds,
    threads,
    resumed_episodes,
    conditions,
  };
}

/** Plays every episode of a plan under each of its conditions. */
export async function sweep(plan: PlanSource = {}, options: SweepOptions = {}): Promise<SweepResult> {
  return runSweep(await loadPlan(plan), options);
}
