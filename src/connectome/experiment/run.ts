// Runs an experiment, in memory or into a folder.

import { loadConfig } from "../../config/node/load.js";
import { type Change, withChanges } from "../../config/overrides.js";
import { flag, parse, section } from "../../config/parsing.js";
import { folderSchema, RUN_OPTIONS } from "../../jobs/options.js";
import { resolveExperiment } from "./experiment.js";
import { checkListable } from "./listing.js";
import { type PlayOptions, playTrials } from "./play.js";
import type { ExperimentConfig } from "./schema.js";
import type { ExperimentResult } from "./summary.js";

export interface ExperimentOptions extends PlayOptions {
  /** A folder for the results. If it holds part of this experiment, the rest is added. */
  out?: string | undefined;
}

const optionsSchema = section({ ...RUN_OPTIONS, out: folderSchema.optional(), spikes: flag().default(false) });

/** `source` may be the path of a YAML or JSON file, gzipped or not. */
export async function runExperiment(
  source: ExperimentConfig | string,
  options: ExperimentOptions = {},
  flags: readonly Change[] = [],
): Promise<ExperimentResult> {
  const experiment = await loadConfig(source, flags, (config, folder, changes) =>
    resolveExperiment(withChanges(config, changes), folder),
  );
  const { out, spikes } = parse(optionsSchema, options);
  if (spikes) checkListable(experiment);
  if (out === undefined) return (await playTrials(experiment, options)).result;
  return (await import("./folder.js")).playInto(out, experiment, options);
}
