// Runs an experiment, in memory or into a folder.

import type { Change } from "../../config/overrides.js";
import { flag, parse, section, text } from "../../config/parsing.js";
import { ConfigError } from "../../errors.js";
import { checkQueue } from "../../jobs/jobs.js";
import { folderSchema, QUEUE_OPTIONS, RUN_OPTIONS } from "../../jobs/options.js";
import { learnedWriter } from "../../spiking/node/learned.js";
import { releaseRegions } from "../../spiking/wiring.js";
import { parseShard } from "../../sweep/spans.js";
import type { Experiment } from "./experiment.js";
import { checkListable } from "./listing.js";
import { loadExperiment } from "./load.js";
import { type PlayOptions, playExperiment, prepare } from "./play.js";
import type { ExperimentResult } from "./result.js";
import type { ExperimentConfig } from "./schema.js";
import { Trial } from "./trial.js";

export interface ExperimentOptions extends PlayOptions {
  /** A folder for the results. If it holds part of this experiment, the rest is added. */
  out?: string | undefined;
  /** Such as "3/8": a screen's third share of eight. */
  shard?: string | undefined;
  /** A file for what the first run has learned by the end of its first trial. */
  saveLearning?: string | undefined;
}

const optionsSchema = section({
  ...RUN_OPTIONS,
  ...QUEUE_OPTIONS,
  out: folderSchema.optional(),
  spikes: flag().default(false),
  shard: text().optional(),
  saveLearning: text().min(1).optional(),
});

/** Checks that there will be something to save, and gives the function that saves it. */
function learningSaver(experiment: Experiment, path: string) {
  const [{ model, changed } = {}] = experiment.runs;
  const anatomy = model?.learning?.anatomy;
  if (!anatomy || changed !== undefined)
    throw new ConfigError(
      ["saveLearning"],
      "expected an experiment with `learning`, whose first run is on the real connectome",
    );
  const write = learnedWriter(path);
  return () => {
    releaseRegions(experiment.shared);
    const player = new Trial(experiment);
    for (player.begin(0, 0); !player.finished;) for (const _ of player.playStretch());
    return write(model.graph, anatomy, player.mushroom?.state as Float64Array);
  };
}

/** `source` may be the path of a YAML or JSON file, gzipped or not. */
export async function runExperiment(
  source: ExperimentConfig | string,
  options: ExperimentOptions = {},
  flags: readonly Change[] = [],
): Promise<ExperimentResult> {
  const { out, spikes, queue, shard: share, saveLearning } = parse(optionsSchema, options);
  const folders = out === undefined ? undefined : await import("./folder.js");
  const edgesFromAnyCell = await folders?.takesEdgesFromAnyCell(out as string);
  // Nothing here keeps the graph as it was read, so only its shared copy stays in memory.
  const experiment = await loadExperiment(source, flags, { edgesFromAnyCell }).then((own) => prepare(own, options));
  const divided = share !== undefined ? "shard" : queue !== undefined && "queue";
  if (divided && !experiment.screen)
    throw new ConfigError([divided], "divides a screen; expected an experiment with `screen`");
  const shard = share === undefined ? undefined : parseShard(share);
  if (spikes) checkListable(experiment);
  const save = saveLearning === undefined ? undefined : learningSaver(experiment, saveLearning);
  await checkQueue(queue);

  const playHere = async () => {
    const { result, traces } = await playExperiment(experiment, options, { shard });
    return traces ? { ...result, runs: result.runs.map((run, at) => ({ ...run, trace: traces[at] })) } : result;
  };
  const result = await (folders?.playInto(out as string, experiment, options, { shard }) ?? playHere());
  await save?.();
  return result;
}
