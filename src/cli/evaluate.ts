import { evaluate } from "../train/evaluate.js";
import { changesOf, threadsFlag, type WorldFlags } from "./flags.js";
import { printJson } from "./output.js";
import { describeSummary } from "./summary.js";
import { sweepGauge, watched } from "./watch.js";

interface Flags extends WorldFlags {
  out?: string;
  threads?: string;
  json?: boolean;
}

export async function run(brain: string, flags: Flags): Promise<void> {
  const options = { out: flags.out, threads: threadsFlag(flags.threads) };
  const changes = await changesOf(flags);
  const result = await watched("interrupted", sweepGauge, (watch) =>
    evaluate(brain, { ...options, ...watch }, changes),
  );
  if (flags.json) printJson(result);
  else console.log(describeSummary(result));
}
