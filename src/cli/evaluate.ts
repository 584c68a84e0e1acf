import { evaluate } from "../train/evaluate.js";
import { changesOf, threadsFlag } from "./flags.js";
import { printJson } from "./output.js";
import { describeSummary } from "./summary.js";
import { type RunFlags, sweepGauge, watched } from "./watch.js";

export async function run(brain: string, flags: RunFlags): Promise<void> {
  const options = { out: flags.out, threads: threadsFlag(flags.threads) };
  const changes = await changesOf(flags);
  const result = await watched("interrupted", sweepGauge, (watch) =>
    evaluate(brain, { ...options, ...watch }, changes),
  );
  if (flags.json) printJson(result);
  else console.log(describeSummary(result));
}
