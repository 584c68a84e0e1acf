import type { ExperimentResult } from "../connectome/experiment/result.js";
import { merge } from "../results.js";
import type { Summary } from "../sweep/summary.js";
import { threadsFlag } from "./flags.js";
import { printJson } from "./output.js";
import { describeSummary } from "./summary.js";
import { type RunFlags, sweepGauge, watched } from "./watch.js";

export async function run(
  folders: string[],
  { out, csv, json, ...flags }: RunFlags & { out: string; csv?: boolean },
): Promise<void> {
  const threads = threadsFlag(flags.threads);
  const summary = await watched("interrupted", sweepGauge, (watch) =>
    merge<Summary | ExperimentResult>(folders, { out, csv, threads, ...watch }),
  );
  if (json) printJson(summary);
  else if ("runs" in summary) (await import("./connectome-run.js")).describeExperiment(summary, out);
  else console.log(`${describeSummary(summary)}\nThe bundle is in ${out}`);
}
