// A probe is an intact run with one change, of which only the readout's spikes are kept. Each candidate of a screen is
// one, and so is each control in a null distribution.

import { sourceOf } from "../../spiking/graph.js";
import { union } from "../../spiking/selector.js";
import type { GraphLesion } from "../../spiking/simulator.js";
import type { Experiment } from "../experiment/experiment.js";
import { type ExperimentRun, sparedIn } from "../experiment/runs.js";
import type { Outcome } from "../experiment/tally.js";
import { drawControls } from "../matching.js";
import { candidatesIn, mostActive } from "./candidates.js";

/** Plain lists, since a queue carries them as JSON. */
export interface ProbeTask {
  run: number;
  lesion: Record<keyof GraphLesion, number[]>;
  /** Driven as the screen says. */
  activate: number[];
  /** Those that the change could alter. */
  trials: number[];
  /** The phases whose spikes count. */
  span: number[];
}

/** For each trial played, the spikes of the whole readout, and then of each of its populations. */
export type ProbeCounts = number[][];

export interface Probe extends ProbeTask {
  name: string;
  /** For a candidate, its spikes in all the intact run's trials. */
  spikes?: number;
  /** For a control, the run whose lesion it is matched to. */
  controls?: number;
}

/** Which neurons fired in which trials, and how often, in the intact runs that probes will change. */
export class Activity {
  readonly #runs = new Map<number, Map<number, { trials: number[]; spikes: number }>>();

  constructor({ runs, screen }: Experiment) {
    const baselines = runs.flatMap(({ baseline, draws }) => (draws > 0 || screen ? baseline : []));
    for (const run of baselines) this.#runs.set(run, new Map());
  }

  add(run: number, trial: number, { counts }: Outcome): void {
    const neurons = this.#runs.get(run);
    for (const pairs of neurons ? counts : [])
      for (let at = 0; at < pairs.length; at += 2) {
        const own = neurons?.getOrInsertComputed(pairs[at] as number, () => ({ trials: [], spikes: 0 }));
        if (own) own.spikes += pairs[at + 1] as number;
        if (own?.trials.at(-1) !== trial) own?.trials.push(trial);
      }
  }

  spikesOf(run: number, neuron: number): number {
    return this.#runs.get(run)?.get(neuron)?.spikes ?? 0;
  }

  /** A neuron that never fired in a trial cannot change it. */
  trialsOf(run: number, neurons: Iterable<number>): number[] {
    return [...union([...neurons].map((neuron) => this.#runs.get(run)?.get(neuron)?.trials ?? []))];
  }
}

const UNHARMED = { silence: [], ablate: [], edges: [], factors: [] };

function candidatesOf({ screen, trials, runs }: Experiment, activity: Activity): Probe[] {
  const all = Array.from({ length: trials }, (_, trial) => trial);
  return (screen?.runs ?? []).flatMap(({ run, neurons: chosen, span, drives }) =>
    mostActive(
      candidatesIn(runs[run] as ExperimentRun, chosen, screen?.by as string),
      (neuron) => activity.spikesOf(run, neuron),
      screen?.top,
    ).map(({ name, neurons, spikes }) => ({
      name,
      spikes,
      run,
      span,
      lesion: drives ? UNHARMED : { ...UNHARMED, silence: neurons },
      activate: drives ? neurons : [],
      trials: drives ? all : activity.trialsOf(run, neurons),
    })),
  );
}

function controlsOf(own: ExperimentRun, position: number, activity: Activity): Probe[] {
  const { model, baseline: run, seed, draws, phases } = own;
  const fired = (neuron: number) => activity.spikesOf(run, neuron) > 0;
  const controls =
    draws > 0 ? drawControls(model.graph, own.lesion, { spared: union(sparedIn(own)), seed, draws, fired }) : [];
  return controls.map(({ silence, ablate, edges, factors }, draw) => ({
    name: `${own.name}, control ${draw + 1}`,
    controls: position,
    run,
    span: [...phases.keys()],
    lesion: { silence: [...silence], ablate: [...ablate], edges: [...edges], factors: [...factors] },
    activate: [],
    trials: activity.trialsOf(run, union([silence, ablate, edges.map((edge) => sourceOf(model.graph, edge))])),
  }));
}

export const hasProbes = ({ screen, runs }: Experiment) => screen !== undefined || runs.some(({ draws }) => draws > 0);

export const probesOf = (experiment: Experiment, activity: Activity): Probe[] => [
  ...candidatesOf(experiment, activity),
  ...experiment.runs.flatMap((run, position) => controlsOf(run, position, activity)),
];

export const lesionOfProbe = ({ lesion }: ProbeTask): GraphLesion => ({
  silence: Int32Array.from(lesion.silence),
  ablate: Int32Array.from(lesion.ablate),
  edges: Int32Array.from(lesion.edges),
  factors: Float64Array.from(lesion.factors),
});

/** The phases of its run, with the screen's drive on the neurons that it activates. */
export function phasesOfProbe({ runs, screen }: Experiment, { run, activate }: ProbeTask) {
  const { phases } = runs[run] as ExperimentRun;
  const drives = activate.length > 0 ? screen?.runs.find((own) => own.run === run)?.drives : undefined;
  const neurons = Int32Array.from(activate);
  return phases.map((phase, at) =>
    drives?.[at] ? { ...phase, drive: [...phase.drive, { ...drives[at], neurons }] } : phase,
  );
}
