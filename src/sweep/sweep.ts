import * as z from "zod";
import { LIMITS } from "../config/limits.js";
import { expecting, flag, parse, real, section, text } from "../config/parsing.js";
import { formatSeeds } from "../config/seeds.js";
import { ConfigError, movedBeneath } from "../errors.js";
import { checkQueue } from "../jobs/jobs.js";
import type { QueueOptions } from "../jobs/options.js";
import { folderSchema, QUEUE_OPTIONS, RUN_OPTIONS } from "../jobs/options.js";
import { runnableOf } from "../policies/code.js";
import { REVISION } from "./bundle/revisions.js";
import { requirePurity } from "./chunk.js";
import { makePass, type RunOptions } from "./pass.js";
import { type LoadedPlan, loadPlan, type PlanSource } from "./plan/load.js";
import { activityNamesIn } from "./plan/plan.js";
import { chunkSizeFor, parseShard, spanOf } from "./spans.js";
import type { Summary } from "./summary.js";

export interface SweepOptions extends RunOptions, QueueOptions {
  /** A folder for the bundle. If it holds part of this sweep, the rest is added. */
  out?: string | undefined;
  /** Whether the bundle also gets the rows as CSV. */
  csv?: boolean | undefined;
  /** Whether the bundle also gets every step of every episode, as a data set. */
  transitions?: boolean | undefined;
  /** Whether each of those steps also gets a brain's hidden units, gates and logits. */
  activity?: boolean | undefined;
  /** Whether `out` may hold just the first of the seeds, to which the rest are then added. */
  extend?: boolean | undefined;
  /** Measures, each with the half-width wanted of its intervals. A pilot then decides how many seeds are played. */
  precision?: Record<string, number> | undefined;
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
  activity: flag().default(false),
  extend: flag().default(false),
  precision: z.record(z.string(), real(1e-12, 1e12), expecting("measures, each with a half-width")).optional(),
  shard: text().optional(),
});

function checkOptions({ plan }: LoadedPlan, options: SweepOptions) {
  const checked = parse(optionsSchema, options);
  const { out, csv, transitions, activity, extend, shard } = checked;
  const [homeless] = Object.entries({ csv, transitions, extend }).find(([, isOn]) => isOn && !out) ?? [];
  if (homeless) throw new ConfigError([homeless], "needs a folder to write to; expected out as well");
  if (extend && shard)
    throw new ConfigError(["extend"], "would move every shard's bounds; expected no shard, but their merged bundle");
  if (activity && !transitions)
    throw new ConfigError(["activity"], "is part of a data set; expected transitions as well");
  const columns = activity ? activityNamesIn(plan).length : 1;
  if (columns === 0)
    throw new ConfigError(["activity"], "expected a brain among the policies, as no other has hidden units");
  if (columns > LIMITS.activityColumns)
    throw new ConfigError(
      ["activity"],
      `expected at most ${LIMITS.activityColumns} units, gates and logits, got ${columns}`,
    );
  if (
    options.queue !== undefined &&
    Object.values(plan.models).some((bytes) => runnableOf(bytes) && !runnableOf(bytes)?.folder)
  )
    throw new ConfigError(["queue"], "cannot run a policy that lives in another process; expected shards, or a module");
  return { ...checked, shard: shard === undefined ? null : parseShard(shard) };
}

async function withPrecision({ plan, runner }: LoadedPlan, wanted: Record<string, number>, options: SweepOptions) {
  const { threads, signal, queue, onNotice } = options;
  const { seedsFor } = await import("./precision.js");
  const seeds = await seedsFor(plan, wanted, { threads, signal, queue, onNotice, runner }).catch((error) => {
    throw movedBeneath(["precision"], error);
  });
  onNotice?.(`a pilot on other seeds chose ${formatSeeds(seeds)}`);
  return { ...plan, seeds };
}

export async function runSweep(loaded: LoadedPlan, options: SweepOptions): Promise<SweepResult> {
  const { out, transitions, activity, precision, shard } = checkOptions(loaded, options);
  const { runner } = loaded;
  requirePurity(loaded.plan, runner, spanOf(loaded.plan, precision ? null : shard));
  options.signal?.throwIfAborted();
  await checkQueue(options.queue);
  const plan = precision ? await withPrecision(loaded, precision, options) : loaded.plan;
  const chunkSize = chunkSizeFor(plan, transitions);
  const spec = { plan, shard, chunkSize, transitions, activity: activity || undefined, revision: REVISION };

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
