// Checks that an experiment's spikes, rates and summary follow from each other, and from playing it again.

import { join } from "node:path";
import { differenceBetween } from "../../store/difference.js";
import { damagedFile } from "../../store/files.js";
import { MANIFEST_FILE, type Manifest } from "../../store/manifest.js";
import {
  type Findings,
  nearlyEqual,
  type Verification,
  type VerifyOptions,
  verifyFolder,
} from "../../store/verification.js";
import { changeSinceFormat1 } from "./changes.js";
import { type Description, labelsDigestOf, readDescription, readSummary, resolveStored } from "./description.js";
import type { Experiment } from "./experiment.js";
import { readFormat1 } from "./format1.js";
import { EXPERIMENT, RATES_FILE, SUMMARY_FILE, type TrialPlace } from "./layout.js";
import { playTrials } from "./play.js";
import { recount } from "./recount.js";
import { designOf, type ExperimentResult, factsOf, originOf } from "./summary.js";
import { oddColumn, ratesTable, readColumns, spikesIn, spikesTable } from "./tables.js";

/** What a folder's files say of each other. */
interface Comparison {
  stored: ExperimentResult;
  /** The first way in which the summary, and the first column in which the rates, do not follow from the spikes. */
  difference: string | undefined;
  oddRates: string | undefined;
  /** The experiment, or why it cannot be played. */
  playable: Experiment | string;
  notes: string[];
}

async function compare(
  folder: string,
  manifest: Manifest,
  description: Description,
  signal?: AbortSignal,
): Promise<Comparison> {
  const [experiment, stored] = [resolveStored(folder, description), readSummary(folder)];
  const { graph } = experiment;
  if (graph.digest !== description.graph_digest || labelsDigestOf(graph) !== description.labels_digest)
    throw damagedFile(join(folder, EXPERIMENT.marker), "its digests are not those of its graph");
  async function readPart(path: string, place: TrialPlace) {
    const columns = await readColumns(path);
    const spikes = spikesIn(columns);
    const odd = oddColumn(columns, spikesTable(experiment, place, spikes));
    if (odd) throw damagedFile(path, `its column ${odd} does not follow from its steps and neurons`);
    return spikes;
  }
  const facts = factsOf(experiment);
  const summariser = await recount({
    folder,
    manifest,
    stored: { ...stored, ...facts },
    design: designOf(experiment),
    readPart,
    signal,
  });
  const expected = { ...facts, ...summariser.results(), provenance: { ...stored.provenance, ...originOf(experiment) } };
  return {
    stored,
    difference: differenceBetween(stored, expected, nearlyEqual),
    oddRates: oddColumn(await readColumns(join(folder, RATES_FILE)), ratesTable(experiment, summariser.totals)),
    playable: experiment,
    notes: [],
  };
}

/** Its intervals are never shown, so only its counts and means are compared. */
async function compareFormat1(folder: string, manifest: Manifest, description: Description): Promise<Comparison> {
  const { result, stored, totals, playable, unchecked } = await readFormat1(folder, manifest, description);
  const meansIn = ({ digest, runs }: ExperimentResult) => ({
    digest,
    runs: runs.map(({ digests, spike_count, active_neurons, readout_spikes, lesion_effect }) => ({
      digests,
      spike_count: spike_count.mean,
      active_neurons,
      ...(!unchecked && { readout_spikes: readout_spikes.mean, lesion_effect }),
    })),
  });
  const rows = totals.flatMap((byPhase, run) => {
    const pooled = new Map<number, number>();
    for (const own of byPhase) for (const [neuron, count] of own) pooled.set(neuron, (pooled.get(neuron) ?? 0) + count);
    const seconds = stored.trials * stored.simulated_seconds;
    return [...pooled]
      .sort(([a], [b]) => a - b)
      .map(([neuron, count]) => ({ run: stored.runs[run]?.name, neuron, rate_hz: count / seconds }));
  });
  const rates = (["run", "neuron", "rate_hz"] as const).map((name) => ({ name, data: rows.map((row) => row[name]) }));
  return {
    stored,
    difference: differenceBetween(meansIn(stored), meansIn(result), nearlyEqual),
    oddRates: oddColumn(await readColumns(join(folder, RATES_FILE)), rates),
    playable,
    notes: unchecked ? [`the stored readout was not checked: ${unchecked}`] : [],
  };
}

async function checkContents(
  folder: string,
  manifest: Manifest & { digest: string },
  options: VerifyOptions,
): Promise<Findings> {
  const { sample = 1, threads, signal } = options;
  const description = readDescription(folder);
  const isOld = description.version === 1;
  const { stored, difference, oddRates, playable, notes } = await (isOld ? compareFormat1 : compare)(
    folder,
    manifest,
    description,
    signal,
  );
  const problems: string[] = [];
  const summary = join(folder, SUMMARY_FILE);
  if (difference) problems.push(`${summary} does not follow from the spikes: ${difference}`);
  if (oddRates) problems.push(`${join(folder, RATES_FILE)} does not follow from the spikes, in its column ${oddRates}`);
  if (manifest.digest !== stored.digest)
    problems.push(`${join(folder, MANIFEST_FILE)} has another digest than the summary`);
  const findings = {
    problems,
    notes,
    episodes: stored.trials * stored.runs.length,
    rerun_episodes: 0,
    digest: stored.digest,
  };
  if (typeof playable === "string") return { ...findings, notes: [`no trial was played again: ${playable}`, ...notes] };

  const trials =
    sample === "all" ? playable.trials : Math.min(playable.trials, Math.ceil(sample / playable.runs.length));
  const onProgress = ({ trials: episodes, totalTrials }: { trials: number; totalTrials: number }) =>
    options.onProgress?.({ episodes, totalEpisodes: totalTrials });
  const again = (await playTrials({ ...playable, trials }, { threads, signal, onProgress })).summary;
  for (const [run, { name, digests, multipliers }] of again.runs.entries()) {
    const held = stored.runs[run];
    const replays =
      !differenceBetween(digests, held?.digests.slice(0, trials)) &&
      (isOld || !differenceBetween(multipliers, held?.multipliers?.slice(0, trials), nearlyEqual));
    const change = isOld && changeSinceFormat1(playable, run);
    if (replays) findings.rerun_episodes += trials;
    else if (change) notes.push(`the run ${name} could not be played again as it was, since ${change}`);
    else problems.push(`${summary} does not replay: the run ${name} gives other results when played here`);
  }
  return findings;
}

/** Plays the first trial of each run again, unless `sample` asks for more. */
export const verifyExperiment = (folder: string, options: VerifyOptions): Promise<Verification> =>
  verifyFolder<{ digest: string }>(folder, EXPERIMENT, (manifest) => checkContents(folder, manifest, options));
