import { ConfigError, quote } from "../errors.js";
import { formatCount } from "../stats/format.js";
import type { SweepEstimate } from "../sweep/estimate.js";
import { type LoadedPlan, loadPlan } from "../sweep/plan/load.js";
import { runSweep } from "../sweep/sweep.js";
import { changesOf, numeric, queueFlag, threadsFlag, type WorldFlags } from "./flags.js";
import { formatRate, formatSeconds, formatTable, printJson } from "./output.js";
import { describeSummary } from "./summary.js";
import { sweepGauge, watched } from "./watch.js";

export interface Flags extends WorldFlags {
  queue?: string | true;
  threads?: string;
  out?: string;
  csv?: boolean;
  transitions?: boolean;
  activity?: boolean;
  extend?: boolean;
  precision?: string[];
  shard?: string;
  dryRun?: boolean;
  json?: boolean;
}

function describeEstimate(estimate: SweepEstimate): string {
  const cells = formatTable(
    [["condition", "compared with"], ...estimate.conditions.map(({ name, control }) => [name, control ?? ""])],
    2,
  );
  const megabytes = (estimate.estimated_bytes / 1e6).toFixed(1);
  return `${cells}

${formatCount(estimate.conditions.length)} conditions, ${formatCount(estimate.episodes)} episodes.
Estimated from a sample: ${formatSeconds(estimate.estimated_seconds)} on ${estimate.threads} threads, and ${megabytes} MB of disk with --out.`;
}

function precisionOf({ precision, seeds, dryRun }: Flags) {
  if (precision && (dryRun || (seeds && !/^\d+$/.test(seeds))))
    throw new ConfigError(
      ["--precision"],
      `decides how many seeds are played; expected ${dryRun ? "no --dry-run" : "only the first in --seeds"}`,
    );
  const pairs = precision
    ?.flatMap((text) => text.split(","))
    .map((text) => {
      const [, measure, width] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
      if (!measure)
        throw new ConfigError(
          ["--precision"],
          `expected measure=half-width, such as survival=0.001, got ${quote(text)}`,
        );
      return [measure, numeric(width)];
    });
  return pairs && Object.fromEntries(pairs);
}

export async function sweepAndPrint(loaded: LoadedPlan, flags: Flags): Promise<void> {
  const { out, csv, transitions, activity, extend, shard, json } = flags;
  const [threads, precision] = [threadsFlag(flags.threads), precisionOf(flags)];
  if (flags.dryRun) {
    const estimate = (await import("../sweep/estimate.js")).estimatePlan(loaded.plan, { threads, shard });
    return json ? printJson(estimate) : console.log(describeEstimate(estimate));
  }

  const interruption = out ? "interrupted; run the same command to carry on" : "interrupted";
  const result = await watched(interruption, sweepGauge, (watch) =>
    runSweep(loaded, {
      threads,
      out,
      csv,
      transitions,
      activity,
      extend,
      precision,
      shard,
      ...queueFlag(flags.queue),
      ...watch,
    }),
  );
  if (json) return printJson(result);
  console.log(describeSummary(result));
  if (result.resumed_episodes < result.episodes) {
    const threadCount = flags.queue ? "the queue" : result.threads === 1 ? "1 thread" : `${result.threads} threads`;
    console.log(`${formatSeconds(result.seconds)} on ${threadCount}, ${formatRate(result.steps_per_second)}`);
  }
  if (result.resumed_episodes > 0)
    console.log(`${formatCount(result.resumed_episodes)} episodes were already in ${out}`);
  if (out) console.log(`The bundle is in ${out}`);
}

export const run = async (file: string | undefined, flags: Flags) =>
  sweepAndPrint(await loadPlan(file, await changesOf(flags)), flags);
