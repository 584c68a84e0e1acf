// Checks that an experiment's spikes, rates and summary follow from each other, and from playing it again.

import { join } from "node:path";
import { differenceBetween } from "../../store/difference.js";
import { damagedFile, readAs } from "../../store/files.js";
import { MANIFEST_FILE, type Manifest } from "../../store/manifest.js";
import {
  type Findings,
  nearlyEqual,
  type Verification,
  type VerifyOptions,
  verifyFolder,
} from "../../store/verification.js";
import { availableCores } from "../../system/cores.js";
import { playProbes } from "../screen/play.js";
import { Activity, hasProbes, probesOf } from "../screen/probes.js";
import { readProbes, screenCsv, storeOf } from "../screen/store.js";
import { changeSinceFormat1 } from "./changes.js";
import {
  type Description,
  labelsDigestOf,
  learnedDigestOf,
  readDescription,
  readSummary,
  resolveStored,
} from "./description.js";
import { designOf, originOf } from "./design.js";
import type { Experiment } from "./experiment.js";
import { tablesOfFolder } from "./folder.js";
import { readFormat1 } from "./format1.js";
import { EXPERIMENT, PROBES_FILE, RATES_FILE, SCREEN_FILE, SUMMARY_FILE, type TrialPlace } from "./layout.js";
import { playRunsAlone, summarise, tracesOf } from "./play.js";
import { recount } from "./recount.js";
import type { ExperimentResult } from "./result.js";
import { sharedAmong } from "./sharing.js";
import { oddColumn, readColumns, spikesIn, spikesTable } from "./tables.js";

/** What a folder's files say of each other. */
interface Comparison {
  stored: ExperimentResult;
  /** The first way in which the summary does not follow from the spikes. */
  difference: string | undefined;
  problems: string[];
  /** The experiment, or why it cannot be played. */
  playable: Experiment | string;
  notes: string[];
  /** The trials of probes, and how many of those were played again. */
  probed: [all: number, again: number];
}

const oddTable = (path: string, column: string | undefined) =>
  column === undefined ? [] : [`${path} does not follow from the spikes, in its column ${column}`];

/** The runs' counts: from the folder's spikes, or for a screen, which keeps none, by playing them. */
async function countRuns(
  folder: string,
  manifest: Manifest,
  experiment: Experiment,
  stored: ExperimentResult,
  options: VerifyOptions,
) {
  const { threads, signal } = options;
  if (experiment.screen) return playRunsAlone(experiment, { threads, signal });
  async function readPart(path: string, place: TrialPlace) {
    const columns = await readColumns(path);
    const spikes = spikesIn(columns);
    const odd = oddColumn(columns, spikesTable(experiment, place, spikes));
    if (odd) throw damagedFile(path, `its column ${odd} does not follow from its steps and neurons`);
    return spikes;
  }
  const activity = new Activity(experiment);
  const counting = { folder, manifest, stored: { ...stored, trials: experiment.trials }, design: designOf(experiment) };
  return {
    activity,
    summariser: await recount({ ...counting, readPart, onTrial: activity.add.bind(activity), signal }),
  };
}

/** Takes the probes from the folder's table, and plays some again: all, or enough for `sample` trials, spread evenly. */
async function checkProbes(
  folder: string,
  experiment: Experiment,
  activity: Activity,
  { shard }: Description,
  options: VerifyOptions,
) {
  const { sample = 1, threads = availableCores(), signal } = options;
  const known = hasProbes(experiment) ? await readProbes(folder, experiment) : new Map();
  const indices = [...known.keys()];
  const wanted = sample === "all" ? indices.length : Math.min(indices.length, Math.ceil(sample / experiment.trials));
  const held = new Map(known);
  for (let at = 0; at < wanted; at++) held.delete(indices[Math.floor((at * indices.length) / wanted)]);
  const counts: [number, number] = [0, 0];
  const onTrials = (trials: number, total: number, wasPlayed: boolean) =>
    void counts.splice(0, 2, total, counts[1] + (wasPlayed ? trials : 0));
  const workers = wanted > 1 && threads > 1 ? threads : 0;
  const setting = workers > 0 ? sharedAmong(workers, experiment) : experiment;
  const played = await playProbes(setting, probesOf(experiment, activity), {
    workers,
    signal,
    shard,
    store: storeOf(held),
    onTrials,
  });
  const odd = played.find(({ index, counts }) => differenceBetween(counts, known.get(index) ?? []));
  const problems = odd
    ? [`${join(folder, PROBES_FILE)} does not replay: ${odd.name} gives other results when played here`]
    : [];
  return { played, problems, counts };
}

async function compare(
  folder: string,
  manifest: Manifest,
  description: Description,
  options: VerifyOptions,
): Promise<Comparison> {
  const [experiment, stored] = [resolveStored(folder, description), readSummary(folder)];
  const { graph } = experiment;
  const digests = [graph.digest, labelsDigestOf(graph), learnedDigestOf(experiment)];
  if (differenceBetween(digests, [description.graph_digest, description.labels_digest, description.learned_digest]))
    throw damagedFile(join(folder, EXPERIMENT.marker), "its digests are not those of its graph");
  const { summariser, activity } = await countRuns(folder, manifest, experiment, stored, options);
  const { played, problems, counts } = await checkProbes(folder, experiment, activity, description, options);
  const expected = {
    ...summarise(experiment, summariser, played, description.shard),
    provenance: { ...stored.provenance, ...originOf(experiment) },
  };

  const isFormat2 = description.version === 2;
  for (const [name, table] of Object.entries(
    tablesOfFolder(experiment, { summariser, played, traces: tracesOf(experiment) }),
  ))
    if (!isFormat2 || name === RATES_FILE)
      problems.push(...oddTable(join(folder, name), oddColumn(await readColumns(join(folder, name)), table)));
  if (stored.screen && !description.shard && readAs(join(folder, SCREEN_FILE), String) !== screenCsv(stored.screen))
    problems.push(`${join(folder, SCREEN_FILE)} does not follow from the summary`);
  // Format 2 lacks the fields that were added since.
  const excused = (there: unknown, here: unknown) => nearlyEqual(there, here) || (isFormat2 && there === undefined);
  return {
    stored,
    difference: differenceBetween(stored, expected, excused),
    problems,
    playable: experiment,
    notes: [],
    probed: counts,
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
    problems: oddTable(join(folder, RATES_FILE), oddColumn(await readColumns(join(folder, RATES_FILE)), rates)),
    probed: [0, 0],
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
  const { stored, difference, problems, playable, notes, probed } = await (isOld ? compareFormat1 : compare)(
    folder,
    manifest,
    description,
    options,
  );
  const summary = join(folder, SUMMARY_FILE);
  if (difference) problems.unshift(`${summary} does not follow from the spikes: ${difference}`);
  if (manifest.digest !== stored.digest)
    problems.push(`${join(folder, MANIFEST_FILE)} has another digest than the summary`);
  const findings = {
    problems,
    notes,
    episodes: stored.trials * stored.runs.length + probed[0],
    rerun_episodes: probed[1],
    digest: stored.digest,
  };
  if (typeof playable === "string") return { ...findings, notes: [`no trial was played again: ${playable}`, ...notes] };
  if (playable.screen) return { ...findings, rerun_episodes: probed[1] + stored.trials * stored.runs.length };

  const trials =
    sample === "all" ? playable.trials : Math.min(playable.trials, Math.ceil(sample / playable.runs.length));
  const onProgress = ({ trials: episodes, totalTrials }: { trials: number; totalTrials: number }) =>
    options.onProgress?.({ episodes, totalEpisodes: totalTrials });
  const again = (await playRunsAlone({ ...playable, trials }, { threads, signal, onProgress })).summary;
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

/** Plays the first trial of each run and one probe again, unless `sample` asks for more. */
export const verifyExperiment = (folder: string, options: VerifyOptions): Promise<Verification> =>
  verifyFolder<{ digest: string }>(folder, EXPERIMENT, (manifest) => checkContents(folder, manifest, options));
