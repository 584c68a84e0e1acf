import { tablesOf } from "../connectome/node/results.js";
import { runExperiment } from "../connectome/node/run.js";
import { ConfigError } from "../errors.js";
import { formatCount } from "../sweep/format.js";
import { changeOf, changesOf, threadsFlag, type WorldFlags } from "./flags.js";
import { formatTable, printJson } from "./output.js";
import { trialGauge, watched } from "./watch.js";

interface Flags extends WorldFlags {
  snapshot?: string;
  out?: string;
  spikes?: boolean;
  threads?: string;
  json?: boolean;
}

export async function run(file: string, flags: Flags): Promise<void> {
  const { out, spikes, json } = flags;
  if (spikes && !json) throw new ConfigError(["--spikes"], "expected --json as well");
  const options = { out, spikes, threads: threadsFlag(flags.threads) };
  const changes = [...(await changesOf(flags)), ...changeOf("snapshot", flags.snapshot)];
  const interruption = out ? "interrupted; run the same command to carry on" : "interrupted";
  const result = await watched(interruption, trialGauge, (watch) =>
    runExperiment(file, { ...options, ...watch }, changes),
  );
  if (json) return spikes ? console.log(JSON.stringify(result)) : printJson(result);
  for (const rows of tablesOf(result)) console.log(`${formatTable(rows)}\n`);
  const pace = result.seconds_per_simulated_second;
  console.log(
    `${formatCount(result.neurons)} neurons, ${result.trials} × ${result.simulated_seconds} s in each run; digest ${result.digest}`,
  );
  if (pace) console.log(`${pace.toPrecision(2)} s of stepping for each simulated second`);
  if (out) console.log(`The bundle is in ${out}`);
}
