import { pipeline } from "node:stream/promises";
import { isRecord } from "../config/parsing.js";
import type { ExperimentResult } from "../connectome/experiment/result.js";
import { describeScreen, legendOf, screenTable, tablesOf } from "../connectome/experiment/results.js";
import { runExperiment } from "../connectome/experiment/run.js";
import { ConfigError } from "../errors.js";
import { formatCount } from "../stats/format.js";
import { changeOf, changesOf, queueFlag, threadsFlag } from "./flags.js";
import { formatTable, printJson } from "./output.js";
import { type RunFlags, trialGauge, watched } from "./watch.js";

interface Flags extends RunFlags {
  snapshot?: string;
  spikes?: boolean;
  shard?: string;
  queue?: string | true;
  saveLearning?: string;
}

const NUMBERS_IN_A_PIECE = 2 ** 16;

/** Lists of spikes can be longer, as text, than any one string. */
function* jsonInPieces(value: unknown): Generator<string> {
  const entries = isRecord(value) ? Object.entries(value).filter(([, own]) => own !== undefined) : [];
  if (entries.length > 0) {
    for (const [at, [key, own]] of entries.entries()) {
      yield `${at === 0 ? "{" : ","}${JSON.stringify(key)}:`;
      yield* jsonInPieces(own);
    }
    yield "}";
  } else if (Array.isArray(value) && value.length > 0) {
    const step = isRecord(value[0]) ? 1 : NUMBERS_IN_A_PIECE;
    for (let at = 0; at < value.length; at += step) {
      yield at === 0 ? "[" : ",";
      yield* step === 1 ? jsonInPieces(value[at]) : [JSON.stringify(value.slice(at, at + step)).slice(1, -1)];
    }
    yield "]";
  } else yield JSON.stringify(value);
}

const ROWS_OF_A_SCREEN = 20;

export function describeExperiment(result: ExperimentResult, out: string | undefined): void {
  for (const { rows, labels } of [...tablesOf(result), ...screenTable(result, ROWS_OF_A_SCREEN)])
    console.log(`${formatTable(rows, labels)}\n`);
  if (result.screen) console.log(describeScreen(result));
  console.log(legendOf(result));
  for (const note of result.notes ?? []) console.log(`Note: ${note}.`);
  const pace = result.seconds_per_simulated_second;
  console.log(
    `${formatCount(result.neurons)} neurons, ${result.trials} × ${result.simulated_seconds} s in each run; digest ${result.digest}`,
  );
  if (pace) console.log(`${pace.toPrecision(2)} s of stepping for each simulated second`);
  if (out) console.log(`The results are in ${out}`);
}

export async function run(file: string, flags: Flags): Promise<void> {
  const { out, spikes, shard, saveLearning, json } = flags;
  if (spikes && !json) throw new ConfigError(["--spikes"], "expected --json as well");
  const options = { out, spikes, shard, saveLearning, threads: threadsFlag(flags.threads), ...queueFlag(flags.queue) };
  const changes = [...(await changesOf(flags)), ...changeOf("snapshot", flags.snapshot)];
  const interruption = out ? "interrupted; run the same command to carry on" : "interrupted";
  const result = await watched(interruption, trialGauge, (watch) =>
    runExperiment(file, { ...options, ...watch }, changes),
  );
  if (spikes) return pipeline(jsonInPieces(result), process.stdout, { end: false }).then(() => console.log());
  if (json) printJson(result);
  else describeExperiment(result, out);
}
