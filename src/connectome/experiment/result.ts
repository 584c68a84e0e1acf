// What an experiment finds. docs/experiments.md describes the fields.

import type { provenance } from "../../engine/node/provenance.js";
import type { Estimate } from "../../stats/estimate.js";
import type { NamedLesion } from "../lesions.js";
import type { Listing } from "./listing.js";
import type { Voltages } from "./trace.js";

/** Its interval's ends are null if too few trials differ, and equal only if every trial must be the same. */
export type OverTrials = Estimate & { mean: number };

export interface LesionEffect {
  /** The intact run's readout spikes less this one's, in the same trial. */
  lesion_effect: number;
  lesion_effect_interval: [number, number] | null;
  /** Adjusted over the lesioned runs; a phase's, over all their phases. Null where there is no interval or no chance. */
  lesion_effect_p_holm: number | null;
}

/** Of one phase, or of all together. */
export interface Measures extends LesionEffect {
  spike_count: OverTrials;
  /** Over all trials. */
  active_neurons: number;
  readout_spikes: OverTrials;
  /** Each population of the readout. Its rate is the mean of its neurons'. */
  readouts: (LesionEffect & { name: string; neurons: number; spikes: OverTrials; rate_hz: OverTrials })[];
}

export interface TypeRate extends Pick<Estimate, "low" | "high"> {
  type: string;
  neurons: number;
  active_neurons: number;
  /** The mean of all its neurons, silent ones too. */
  rate_hz: number;
}

/** What a matched control lesions, from the phase with that index on. */
export type Choice = NamedLesion & { from_phase: number };

export interface NullDistribution {
  /** How many different controls were found. */
  draws: number;
  /** The share of them, counting the lesion itself, whose effect is at least as large. Null without any. */
  p: number | null;
  controls: (NamedLesion & { lesion_effect: number })[];
}

/** What is known of a run before it is played. */
export interface RunFacts {
  name: string;
  /** The intact run that it is compared with. */
  baseline: string;
  /** For a control, the run whose lesion it was matched to. */
  matches: string | null;
  lesioned: { silenced: number; ablated: number; edges: number; chosen?: Choice[] };
  /** In a null connectome, the share of the edges that differ from the real one's. */
  changed_edges?: number;
  /** In a grid, its name without the cell's, and the cell's values. */
  series?: string;
  grid?: Record<string, string | number>;
}

export interface RunResult extends RunFacts, Measures, Listing {
  phases: (Measures & { name: string })[];
  types: TypeRate[];
  mean_multiplier: OverTrials | null;
  /** Each trial's, if the network learns. */
  multipliers?: number[];
  /** Of each trial's spikes. */
  digests: string[];
  null_distribution?: NullDistribution;
  /** A folder has these in a table instead. */
  trace?: Voltages;
}

export interface ScreenEffect extends Omit<LesionEffect, "lesion_effect_p_holm"> {
  p: number | null;
  /** `p`, adjusted by Benjamini and Hochberg's method over the screen. Null in a shard. */
  q: number | null;
}

export interface ScreenEntry extends ScreenEffect {
  /** The neuron's name or id, or the label's value. */
  name: string;
  /** Only of a single neuron. */
  id?: string;
  type?: string;
  neurons: number;
  /** The intact run that it changes, and its mean rate there. */
  run: string;
  rate_hz: number;
  /** In the others it never fired, so they are the intact run's. */
  trials_played: number;
  /** Whether `q` is at most 0.05. */
  hit: boolean;
  /** If the readout has several populations. */
  readouts?: (ScreenEffect & { name: string })[];
}

export interface ExperimentResult {
  title: string;
  neurons: number;
  edges: number;
  readout_neurons: number;
  /** What intervals are over; `trials` is how many there are. */
  unit: "trial";
  trials: number;
  /** Of the first run. */
  steps: number;
  simulated_seconds: number;
  digest: string;
  provenance: ReturnType<typeof provenance> & {
    graph: object;
    graph_digest: string;
    config_hash: string;
    seed: number;
  };
  runs: RunResult[];
  /** From the largest effect to the smallest. */
  screen?: ScreenEntry[];
  screened?: { action: "silence" | "activate"; by: string; phase: string | null; shard: string | null };
  /** What a reader should know of results that an earlier release stored. */
  notes?: string[];
  /** Stepping alone, summed over threads; null if nothing was left to play. */
  seconds_per_simulated_second?: number | null;
}
