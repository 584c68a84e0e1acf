import * as z from "zod";
import { expecting, flag, parse, section, text } from "../config/parsing.js";
import { threadsSchema } from "../engine/options.js";
import { ConfigError } from "../errors.js";
import type { QueueOptions } from "../queue/coordinator.js";
import { REVISION } from "./bundle/revisions.js";
import { chunkSizeFor, parseShard, spanOf } from "./chunks.js";
import { makePass, type RunOptions } from "./pass.js";
import { type LoadedPlan, loadPlan, type PlanSource } from "./plan/load.js";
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

export const RUN_OPTIONS = {
  threads: threadsSchema,
  signal: z.instanceof(AbortSignal, expecting("an AbortSignal")).optional(),
  onProgress: z.custom((value) => typeof value === "function", expecting("a function")).optional(),
};

export const QUEUE_OPTIONS = { queue: text().optional(), onNotice: RUN_OPTIONS.onProgress };

/** So that a queue which cannot be reached is found out before anything is written. */
export async function checkQueue(address: string | undefined): Promise<void> {
  if (address !== undefined) (await (await import("../queue/connection.js")).connect(address)).disconnect();
}

export const folderSchema = text().min(1, expecting("the name of a folder"));

const optionsSchema = section({
  ...RUN_OPTIONS,
  ...QUEUE_OPTIONS,
  out: folderSchema.optional(),
  csv: flag().optional(),
  transitions: flag().default(false),
  shard: text().optional(),
});

export async function runSweep({ plan, player }: LoadedPlan, options: SweepOptions): Promise<SweepResult> {
  const { out, csv, transitions, shard } = parse(optionsSchema, options);
  if ((csv || transitions) && !out)
    throw new ConfigError([csv ? "csv" : "transitions"], "needs a folder to write to; expected out as well");
  const charter = {
    plan,
    shard: shard === undefined ? null : parseShard(shard),
    chunkSize: chunkSizeFor(plan, transitions),
    transitions,
    revision: REVISION,
  };
  spanOf(plan, charter.shard);
  options.signal?.throwIfAborted();
  await checkQueue(options.queue);

  const started = performance.now();
  const { summary, progress, threads } = out
    ? await (await import("./bundle/resume.js")).sweepInto(out, charter, { ...options, player })
    : await makePass(charter, { ...options, player });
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
