// The files of an experiment's folder.

import type { FolderKind } from "../../store/manifest.js";

export const SPIKES_FOLDER = "spikes";
export const CHECKPOINTS_FOLDER = "checkpoints";
export const SUMMARY_FILE = "summary.json";
export const RATES_FILE = "rates.parquet";
export const TYPES_FILE = "types.parquet";
export const TRACES_FILE = "traces.parquet";
export const PROBES_FILE = "probes.parquet";
export const SCREEN_FILE = "screen.csv";
export const LEARNED_FILE = "start.learned";
export const GRAPH_FILE = "graph.connectome";

export const EXPERIMENT: FolderKind = {
  format: "salticid experiment",
  version: 3,
  name: "experiment",
  marker: "experiment.json",
  tables: [SPIKES_FOLDER],
  scratch: [CHECKPOINTS_FOLDER],
  editable: [SCREEN_FILE],
};

export interface TrialPlace {
  run: number;
  trial: number;
}

const padded = (number: number, digits: number) => String(number).padStart(digits, "0");
const trialName = ({ run, trial }: TrialPlace) => `run-${padded(run, 4)}-trial-${padded(trial, 6)}`;

export const checkpointName = (place: TrialPlace) => `${CHECKPOINTS_FOLDER}/${trialName(place)}.bin`;

/** A part holds a trial's spikes from the step `from` up to the next part's, all in one phase. */
export const partName = (place: TrialPlace, from: number) =>
  `${SPIKES_FOLDER}/${trialName(place)}-from-${padded(from, 10)}.parquet`;

/** Gives a function from a trial to the first step of each of its parts among `names`, rising. */
export function partsAmong(names: Iterable<string>): (place: TrialPlace) => number[] {
  const starts = new Map<string, number[]>();
  for (const name of [...names].sort()) {
    const [, trial, from] = /^spikes\/(run-\d+-trial-\d+)-from-(\d{10})\.parquet$/.exec(name) ?? [];
    if (!trial) continue;
    if (!starts.has(trial)) starts.set(trial, []);
    starts.get(trial)?.push(Number(from));
  }
  return (place) => starts.get(trialName(place)) ?? [];
}

/** In the order in which they are played: run by run, since runs may need different networks. */
export function* trialsOf({ trials, runs }: { trials: number; runs: readonly unknown[] }): Generator<TrialPlace> {
  for (const run of runs.keys()) for (let trial = 0; trial < trials; trial++) yield { run, trial };
}
