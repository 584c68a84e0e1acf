import { ablate } from "../ablate/ablate.js";
import { tablesOf } from "../ablate/tables.js";
import { changesOf, queueFlag, threadsFlag } from "./flags.js";
import { formatTable, printJson } from "./output.js";
import { type RunFlags, trainingGauge, watched } from "./watch.js";

interface Flags extends RunFlags {
  out: string;
  queue?: string | true;
}

export async function run(study: string, flags: Flags): Promise<void> {
  const options = { out: flags.out, threads: threadsFlag(flags.threads), ...queueFlag(flags.queue) };
  const changes = await changesOf(flags);
  const result = await watched("interrupted; run the same command to carry on", trainingGauge, (watch) =>
    ablate(study, { ...options, ...watch }, changes),
  );
  if (flags.json) return printJson(result);
  for (const { caption, rows } of tablesOf(result)) console.log(`${caption}\n${formatTable(rows)}\n`);
  console.log(`The study is in ${flags.out}; salticid report draws it.`);
}
