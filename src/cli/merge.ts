import { merge } from "../sweep/merge.js";
import { threadsFlag } from "./flags.js";
import { printJson } from "./output.js";
import { describeSummary } from "./summary.js";
import { type RunFlags, sweepGauge, watched } from "./watch.js";

export async function run(
  folders: string[],
  { out, csv, json, ...flags }: RunFlags & { out: string; csv?: boolean },
): Promise<void> {
  const threads = threadsFlag(flags.threads);
  const summary = await watched("interrupted", sweepGauge, (watch) => merge(folders, { out, csv, threads, ...watch }));
  if (json) printJson(summary);
  else console.log(`${describeSummary(summary)}\nThe bundle is in ${out}`);
}
