// Plays an experiment into a folder: anew, from where it stopped, or to mend it.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { provenance } from "../../engine/node/provenance.js";
import { SalticidError } from "../../errors.js";
import { encodeGraph } from "../../spiking/graph.js";
import { differenceBetween } from "../../store/difference.js";
import { recordOf } from "../../store/files.js";
import { OutputFolder } from "../../store/folder.js";
import { MANIFEST_FILE, openFinished, readManifest } from "../../store/manifest.js";
import { toJson } from "../../store/stored-json.js";
import { changeSinceFormat1 } from "./changes.js";
import { type Description, describe, labelsDigestOf, readDescription, readSummary } from "./description.js";
import type { Experiment } from "./experiment.js";
import { readFormat1, resolveFormat1 } from "./format1.js";
import {
  CHECKPOINTS_FOLDER,
  EXPERIMENT,
  GRAPH_FILE,
  partsAmong,
  RATES_FILE,
  SPIKES_FOLDER,
  SUMMARY_FILE,
  type TrialPlace,
} from "./layout.js";
import { type PlayOptions, playTrials } from "./play.js";
import type { ExperimentResult } from "./summary.js";
import { encodeTable, ratesTable } from "./tables.js";

type Held = Pick<Description, "version" | "hash">;

/** Refuses a folder that differs from its manifest. */
export async function readResults(folder: string) {
  const manifest = await openFinished(folder, EXPERIMENT);
  const description = readDescription(folder);
  const result =
    description.version === 1 ? (await readFormat1(folder, manifest, description)).result : readSummary(folder);
  return { result, manifest };
}

function inspect(path: string, experiment: Experiment, refuse: (reason: string) => Error): Held {
  const { graph, settings, hash } = experiment;
  try {
    // The manifest can show that this is the same experiment even if its description is damaged.
    const { sha256 } = recordOf(describe(experiment));
    if (readManifest(path, EXPERIMENT).files[EXPERIMENT.marker]?.sha256 === sha256)
      return { version: EXPERIMENT.version, hash };
  } catch (error) {
    if (!(error instanceof SalticidError)) throw error;
  }
  const there = readDescription(path);
  if (there.graph_digest !== graph.digest) throw refuse("holds an experiment on another graph");
  const { snapshot: _, ...stored } = there.config;
  const difference = differenceBetween(stored, JSON.parse(JSON.stringify(settings)));
  if (difference) throw refuse(`holds a different experiment: ${difference}`);
  // Format 1 noted no labels, but its graph may still be where it was.
  const earlier = there.version === 1 && resolveFormat1(path, there);
  const labels = typeof earlier === "object" ? labelsDigestOf(earlier.graph) : there.labels_digest;
  if (labels !== undefined && labels !== labelsDigestOf(graph))
    throw refuse("holds an experiment on a graph with other labels");
  return there;
}

/** A finished folder of format 1 is never written to, and answers only for what today's rules would give too. */
async function reopenFormat1(path: string, experiment: Experiment, options: PlayOptions): Promise<ExperimentResult> {
  const manifest = await openFinished(path, EXPERIMENT);
  const { result } = await readFormat1(path, manifest, readDescription(path), experiment);
  const [change] = experiment.runs.flatMap((_, run) => changeSinceFormat1(experiment, run) ?? []);
  if (!change && !options.spikes) return { ...result, seconds_per_simulated_second: null };
  const again = (await playTrials(experiment, options)).result;
  if (again.digest === result.digest) return again;
  throw new SalticidError(
    "BAD_ARGUMENT",
    `${path} holds finished results with other spikes than this experiment now gives${change ? `, since ${change}` : ""}; they are kept, so choose a new folder`,
  );
}

async function fill(
  folder: OutputFolder<Held>,
  experiment: Experiment,
  graphFile: Uint8Array | undefined,
  options: PlayOptions,
) {
  const { path } = folder;
  const earlier = (await folder.isIntact(SUMMARY_FILE)) ? readSummary(path) : undefined;
  await folder.write(EXPERIMENT.marker, describe(experiment));
  if (graphFile) await folder.write(GRAPH_FILE, graphFile);
  for (const name of [SPIKES_FOLDER, CHECKPOINTS_FOLDER]) folder.makeSubfolder(name);
  const partsOf = partsAmong(readdirSync(join(path, SPIKES_FOLDER)).map((name) => `${SPIKES_FOLDER}/${name}`));
  const filingOf = (place: TrialPlace) => {
    const run = earlier?.runs[place.run];
    const digest = run?.digests[place.trial];
    const summary = digest ? { digest, mean_multiplier: run?.multipliers?.[place.trial] ?? null } : undefined;
    return { folder: path, parts: partsOf(place), summary };
  };
  const { result, summary, totals, parts, threads } = await playTrials(experiment, options, filingOf);
  await folder.write(RATES_FILE, encodeTable(ratesTable(experiment, totals)));
  await folder.write(SUMMARY_FILE, toJson(summary));
  const runs = [{ ...provenance(), finished: new Date().toISOString(), threads }];
  await folder.finish({ digest: summary.digest, runs }, [
    ...(graphFile ? [GRAPH_FILE] : []),
    SUMMARY_FILE,
    RATES_FILE,
    ...parts,
  ]);
  return result;
}

export function playInto(path: string, experiment: Experiment, options: PlayOptions): Promise<ExperimentResult> {
  const graphFile = experiment.fromSnapshot ? encodeGraph(experiment.graph) : undefined;
  const request = {
    kind: EXPERIMENT,
    inspect: (refuse: (reason: string) => Error) => inspect(path, experiment, refuse),
    writes: [SUMMARY_FILE, RATES_FILE, ...(graphFile ? [GRAPH_FILE] : [])],
    recognises(name: string, bytes: Buffer, { hash }: Held) {
      if (name === GRAPH_FILE) return bytes.equals(graphFile as Uint8Array);
      return name === SUMMARY_FILE
        ? bytes.includes(`"config_hash": "${hash}"`)
        : bytes.includes("rate_hz") && bytes.includes("hyparquet");
    },
  };
  return OutputFolder.use(path, request, async (folder) => {
    const held = { ...experiment, hash: folder.held?.hash ?? experiment.hash };
    if (folder.held?.version === 1 && existsSync(join(path, MANIFEST_FILE))) return reopenFormat1(path, held, options);
    if (!(await folder.isFinished())) return fill(folder, held, graphFile, options);
    if (options.spikes) return (await playTrials(held, options)).result;
    return { ...readSummary(path), seconds_per_simulated_second: null };
  });
}
