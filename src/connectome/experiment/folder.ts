// Plays an experiment into a folder: anew, from where it stopped, or to mend it.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { provenance } from "../../engine/node/provenance.js";
import { SalticidError } from "../../errors.js";
import { encodeGraph } from "../../spiking/graph.js";
import { differenceBetween } from "../../store/difference.js";
import { type Contents, recordOf } from "../../store/files.js";
import { OutputFolder } from "../../store/folder.js";
import { MANIFEST_FILE, openFinished, readManifest } from "../../store/manifest.js";
import { toJson } from "../../store/stored-json.js";
import type { Shard } from "../../sweep/spans.js";
import { hasProbes, type ProbeCounts } from "../screen/probes.js";
import { probesTable, screenCsv, storeIn } from "../screen/store.js";
import { changeSinceFormat1 } from "./changes.js";
import {
  type Description,
  describe,
  labelsDigestOf,
  learnedDigestOf,
  readDescription,
  readSummary,
  resolveStored,
} from "./description.js";
import { designOf } from "./design.js";
import type { Experiment } from "./experiment.js";
import { readFormat1, resolveFormat1 } from "./format1.js";
import {
  CHECKPOINTS_FOLDER,
  EXPERIMENT,
  GRAPH_FILE,
  LEARNED_FILE,
  PROBES_FILE,
  partsAmong,
  RATES_FILE,
  SCREEN_FILE,
  SPIKES_FOLDER,
  SUMMARY_FILE,
  TRACES_FILE,
  type TrialPlace,
  TYPES_FILE,
} from "./layout.js";
import { type PlayOptions, playExperiment } from "./play.js";
import { recount } from "./recount.js";
import type { ExperimentResult } from "./result.js";
import { encodeTable, ratesTable, readSpikes, tracesTable, typesTable } from "./tables.js";
import type { Filing } from "./trial-task.js";

type Held = Pick<Description, "version" | "hash">;

/** A folder goes on with the controls that it began with. One that cannot be read is left for `playInto` to refuse. */
export const takesEdgesFromAnyCell = (path: string) =>
  Promise.try(() => readDescription(path).edges_from_any_cell).catch(() => false);

/** Refuses a folder that differs from its manifest. */
export async function readResults(folder: string) {
  const manifest = await openFinished(folder, EXPERIMENT);
  const description = readDescription(folder);
  if (description.version === 1)
    return { ...(await readFormat1(folder, manifest, description)), manifest, description };
  const stored = readSummary(folder);
  if (description.version > 2) return { result: stored, manifest, description };
  // Format 2 had no results by population or by type, which follow from its spikes.
  const design = designOf(resolveStored(folder, description));
  const summariser = await recount({ folder, manifest, stored, design, readPart: readSpikes });
  return { result: { ...stored, ...summariser.results() }, manifest, description };
}

function inspect(
  path: string,
  experiment: Experiment,
  shard: Shard | undefined,
  refuse: (reason: string) => Error,
): Held {
  const { graph, settings, hash } = experiment;
  try {
    // The manifest can show that this is the same experiment even if its description is damaged.
    const { sha256 } = recordOf(describe(experiment, shard));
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
  if (there.learned_digest !== learnedDigestOf(experiment))
    throw refuse("holds an experiment that began from other learning");
  if (differenceBetween(there.shard, shard))
    throw refuse(
      `holds ${there.shard ? `shard ${there.shard.index}/${there.shard.count}` : "the whole"} of this screen`,
    );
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
  const again = (await playExperiment(experiment, options)).result;
  if (again.digest === result.digest) return again;
  throw new SalticidError(
    "BAD_ARGUMENT",
    `${path} holds finished results with other spikes than this experiment now gives${change ? `, since ${change}` : ""}; they are kept, so choose a new folder`,
  );
}

type Outputs = Awaited<ReturnType<typeof playExperiment>>;

/** The tables that follow from what was played, by name. */
export function tablesOfFolder(
  experiment: Experiment,
  { summariser, played, traces }: Pick<Outputs, "summariser" | "played" | "traces">,
) {
  return {
    [RATES_FILE]: ratesTable(experiment, summariser.totals),
    [TYPES_FILE]: typesTable(experiment, summariser),
    ...(hasProbes(experiment) && { [PROBES_FILE]: probesTable(experiment, played, summariser) }),
    ...(traces && { [TRACES_FILE]: tracesTable(experiment, traces) }),
  };
}

const inputsOf = (experiment: Experiment): Record<string, () => Uint8Array> => ({
  ...(experiment.fromSnapshot && { [GRAPH_FILE]: () => encodeGraph(experiment.graph) }),
  ...(experiment.learnedFile && { [LEARNED_FILE]: () => experiment.learnedFile as Uint8Array }),
});

/** Where each trial's spikes go. A screen keeps none: its intact runs are a small part of its work, and are played again. */
async function filingIn(folder: OutputFolder<Held>): Promise<(place: TrialPlace) => Filing> {
  const { path } = folder;
  const earlier = (await folder.isIntact(SUMMARY_FILE)) ? readSummary(path) : undefined;
  folder.makeSubfolder(SPIKES_FOLDER);
  const partsOf = partsAmong(readdirSync(join(path, SPIKES_FOLDER)).map((name) => `${SPIKES_FOLDER}/${name}`));
  return (place) => {
    const run = earlier?.runs[place.run];
    const digest = run?.digests[place.trial];
    const summary = digest ? { digest, mean_multiplier: run?.multipliers?.[place.trial] ?? null } : undefined;
    return { folder: path, parts: partsOf(place), summary };
  };
}

async function fill(
  folder: OutputFolder<Held>,
  experiment: Experiment,
  options: PlayOptions,
  { shard, known }: Division,
) {
  const names: string[] = [];
  const write = (name: string, contents: Contents) => names.push(name) && folder.write(name, contents);
  await folder.write(EXPERIMENT.marker, describe(experiment, shard));
  for (const [name, bytesOf] of Object.entries(inputsOf(experiment))) await write(name, bytesOf());
  folder.makeSubfolder(CHECKPOINTS_FOLDER);
  const filingOf = experiment.screen ? undefined : await filingIn(folder);
  const outputs = await playExperiment(experiment, options, {
    shard,
    filingOf,
    store: await storeIn(folder, experiment, known),
  });
  const { result, summary, parts, threads } = outputs;
  for (const [name, table] of Object.entries(tablesOfFolder(experiment, outputs)))
    await write(name, encodeTable(table));
  if (summary.screen && !shard) await write(SCREEN_FILE, screenCsv(summary.screen));
  await write(SUMMARY_FILE, toJson(summary));
  const runs = [{ ...provenance(), finished: new Date().toISOString(), threads }];
  await folder.finish({ digest: summary.digest, runs }, [...names, ...parts]);
  return result;
}

/** Of a screen: the share that this folder holds, or the probes that its shards have played. */
interface Division {
  shard?: Shard | undefined;
  known?: ReadonlyMap<number, ProbeCounts>;
}

export function playInto(
  path: string,
  experiment: Experiment,
  options: PlayOptions,
  division: Division = {},
): Promise<ExperimentResult> {
  const inputs = inputsOf(experiment);
  const optional = [
    hasProbes(experiment) && PROBES_FILE,
    experiment.trace && TRACES_FILE,
    experiment.screen && SCREEN_FILE,
  ];
  const request = {
    kind: EXPERIMENT,
    inspect: (refuse: (reason: string) => Error) => inspect(path, experiment, division.shard, refuse),
    writes: [SUMMARY_FILE, RATES_FILE, TYPES_FILE, ...Object.keys(inputs), ...optional.flatMap((name) => name || [])],
    recognises(name: string, bytes: Buffer, { hash }: Held) {
      if (inputs[name]) return bytes.equals(inputs[name]());
      if (name === SUMMARY_FILE) return bytes.includes(`"config_hash": "${hash}"`);
      return (
        name !== SCREEN_FILE &&
        bytes.includes("hyparquet") &&
        ["rate_hz", "lesion_effect", "v_mv"].some((column) => bytes.includes(column))
      );
    },
  };
  return OutputFolder.use(path, request, async (folder) => {
    const { hash = experiment.hash, version } = folder.held ?? {};
    const held = { ...experiment, hash };
    if (version === 1 && existsSync(join(path, MANIFEST_FILE))) return reopenFormat1(path, held, options);
    if (!(await folder.isFinished())) return fill(folder, held, options, division);
    if (!options.spikes) return { ...(await readResults(path)).result, seconds_per_simulated_second: null };
    return (await playExperiment(held, options, { ...division, store: await storeIn(folder, held) })).result;
  });
}
