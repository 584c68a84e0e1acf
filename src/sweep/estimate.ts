// What a sweep would cost, from playing a little of it.

import { Outcome } from "../engine/generated/layout.js";
import { availableCores } from "../system/cores.js";
import { encodeParquet } from "./bundle/table.js";
import { loadPlan, type PlanSource } from "./plan/load.js";
import { type Plan, runnerOf } from "./plan/plan.js";
import { chunkSizeFor, episodesIn, parseShard, spanOf, ticksPerEpisode } from "./spans.js";
import type { SweepOptions } from "./sweep.js";

export interface SweepEstimate {
  conditions: { name: string; control: string | null }[];
  episodes: number;
  threads: number;
  estimated_steps: number;
  estimated_seconds: number;
  /** Of the Parquet rows. */
  estimated_bytes: number;
}

const SAMPLED_CONDITIONS = 48;
const SAMPLED_TICKS = 2e6;
/** A spider alive after this long is assumed to last. */
const LONGEST_SAMPLE = 20_000;

export function estimatePlan(plan: Plan, options: Pick<SweepOptions, "threads" | "shard">): SweepEstimate {
  const span = spanOf(plan, options.shard === undefined ? null : parseShard(options.shard));
  const episodes = (span.end - span.first) * plan.conditions.length;
  // Steps of the golden ratio never fall in with a grid's own rhythm.
  const count = Math.min(SAMPLED_CONDITIONS, plan.conditions.length);
  const picks = new Set(
    Array.from({ length: count }, (_, n) => Math.floor(((n * 0.618034) % 1) * plan.conditions.length)),
  );
  const sampled = plan.conditions.filter((_, index) => count === plan.conditions.length || picks.has(index));
  const conditions = sampled.map((one) => ({
    ...one,
    world: { ...one.world, max_ticks: Math.min(LONGEST_SAMPLE, one.world.max_ticks) },
  }));
  const each = Math.ceil(SAMPLED_TICKS / ticksPerEpisode({ ...plan, conditions }));
  const sample = episodesIn(plan, { first: span.first, end: Math.min(span.end, span.first + Math.min(each, 4096)) });

  const runner = runnerOf({ conditions, models: plan.models });
  runner.play(sample);
  const started = performance.now();
  const rows = runner.play(sample);
  const seconds = (performance.now() - started) / 1000;

  let [played, projected] = [0, 0];
  rows.ticks.forEach((ticks, row) => {
    played += ticks;
    projected +=
      rows.outcome[row] === Outcome.survived
        ? (sampled[Math.floor(row / sample.seed.length)]?.world.max_ticks ?? 0)
        : ticks;
  });
  const scale = episodes / rows.seed.length;
  const threads = Math.min(
    options.threads ?? availableCores(),
    Math.ceil((span.end - span.first) / chunkSizeFor(plan)),
  );
  return {
    conditions: plan.conditions.map(({ name, control }) => ({
      name,
      control: plan.conditions[control ?? -1]?.name ?? null,
    })),
    episodes,
    threads,
    estimated_steps: Math.round(projected * scale),
    estimated_seconds: ((seconds / played) * projected * scale) / Math.min(threads, availableCores()),
    estimated_bytes: Math.round(encodeParquet(rows, { ...plan, conditions }).length * scale),
  };
}

/** Checks a plan, and estimates its time and disk on this machine. */
export async function estimate(
  plan: PlanSource = {},
  options: Pick<SweepOptions, "threads" | "shard"> = {},
): Promise<SweepEstimate> {
  return estimatePlan((await loadPlan(plan)).plan, options);
}
