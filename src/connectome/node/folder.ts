// An experiment's folder: a bundle with spikes in place of episodes.

import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { provenance } from "../../engine/node/provenance.js";
import { SalticidError } from "../../errors.js";
import { claimFolder, tidyFolder } from "../../store/claim.js";
import { differenceBetween } from "../../store/difference.js";
import { type FileRecord, recordOfFile, writeWhole } from "../../store/files.js";
import { damagedFile, findChangedFiles, MANIFEST_FILE, readManifest, SUMMARY_FILE } from "../../sweep/bundle/bundle.js";
import { EXPERIMENT_FILE, SPIKES_FOLDER } from "../../sweep/bundle/kinds.js";
import { encodeManifest } from "../../sweep/bundle/manifest.js";
import type { Verification, VerifyOptions } from "../../sweep/verify.js";
import { type Experiment, resolveExperiment } from "./experiment.js";
import { type ExperimentResult, playExperiment } from "./run.js";
import { encodeRates } from "./tables.js";
import { CHECKPOINTS_FOLDER } from "./trial-task.js";

const FORMAT = { format: "salticid experiment", version: 1 } as const;
const RATES_FILE = "rates.parquet";

const isOurs = (name: string) =>
  [EXPERIMENT_FILE, SUMMARY_FILE, MANIFEST_FILE, RATES_FILE].includes(name) || /^run-[\w-]+\.(parquet|bin)$/.test(name);

function readDescription(folder: string): { hash: string; graph_digest: string; config: Record<string, unknown> } {
  const path = join(folder, EXPERIMENT_FILE);
  try {
    const held = JSON.parse(readFileSync(path, "utf8"));
    if (held.version === FORMAT.version) return held;
    throw new SalticidError(
      "INCOMPATIBLE",
      `${path} has format version ${held.version}, and this salticid reads version 1; upgrade salticid`,
    );
  } catch (cause) {
    throw cause instanceof SalticidError ? cause : damagedFile(path, cause);
  }
}

/** Refuses a folder that differs from its manifest. */
export async function readResults(folder: string): Promise<ExperimentResult> {
  const [problem] = (await findChangedFiles(folder, readManifest(folder))).values();
  if (problem) throw new SalticidError("BAD_FILE", problem);
  readDescription(folder);
  return JSON.parse(readFileSync(join(folder, SUMMARY_FILE), "utf8"));
}

export async function claimResults(folder: string, experiment: Experiment) {
  const { config, hash, graph } = experiment;
  const { held, release } = claimFolder(folder, {
    what: "experiment",
    marker: EXPERIMENT_FILE,
    isOurs,
    inspect(refuse) {
      const there = readDescription(folder);
      if (there.graph_digest !== graph.digest) throw refuse("holds an experiment on another graph");
      if (there.hash !== hash) throw refuse(`holds a different experiment: ${differenceBetween(there.config, config)}`);
      return there;
    },
  });

  async function finish(result: ExperimentResult, totals: Map<number, number>[], threads: number): Promise<void> {
    await writeWhole(
      join(folder, RATES_FILE),
      encodeRates(experiment, totals, result.trials * result.simulated_seconds),
    );
    await writeWhole(join(folder, SUMMARY_FILE), `${JSON.stringify(result, null, 1)}\n`);
    const parts = readdirSync(join(folder, SPIKES_FOLDER)).flatMap((name) =>
      isOurs(name) ? `${SPIKES_FOLDER}/${name}` : [],
    );
    const files: Record<string, FileRecord> = {};
    for (const name of [EXPERIMENT_FILE, SUMMARY_FILE, RATES_FILE, ...parts.sort()])
      files[name] = await recordOfFile(join(folder, name));
    const runs = [{ ...provenance(), finished: new Date().toISOString(), threads }];
    await writeWhole(join(folder, MANIFEST_FILE), encodeManifest({ ...FORMAT, digest: result.digest, runs, files }));
    rmSync(join(folder, CHECKPOINTS_FOLDER), { recursive: true });
  }

  try {
    if (existsSync(join(folder, MANIFEST_FILE))) return { finished: await readResults(folder), finish, release };
    const description = { ...FORMAT, hash, graph_digest: graph.digest, config };
    if (!held) await writeWhole(join(folder, EXPERIMENT_FILE), `${JSON.stringify(description)}\n`);
    for (const name of [SPIKES_FOLDER, CHECKPOINTS_FOLDER]) tidyFolder(join(folder, name), isOurs);
    return { finished: undefined, finish, release };
  } catch (error) {
    release();
    throw error;
  }
}

/** Plays the first trial of each run again, or all of them. The graph must be where it was. */
export async function replayResults(
  folder: string,
  { sample, threads, signal }: VerifyOptions,
): Promise<Partial<Verification>> {
  const held = await readResults(folder);
  const experiment = resolveExperiment(readDescription(folder).config, folder);
  const trials = sample === "all" ? experiment.trials : 1;
  const again = await playExperiment({ ...experiment, trials }, { threads, signal });
  const odd = held.runs.find(
    ({ digests }, run) => String(digests.slice(0, trials)) !== String(again.runs[run]?.digests),
  );
  const problems = odd
    ? [`${join(folder, SUMMARY_FILE)} does not replay: the run ${odd.name} has other spikes when played here`]
    : [];
  return {
    problems,
    episodes: held.trials * held.runs.length,
    rerun_episodes: trials * held.runs.length,
    digest: held.digest,
  };
}
