// A network under a stimulus: it starts and ends drives, sends pulses, and learns window by window.
// Experiments, assays and `Network` all play through it, and where they stop between steps changes no spike.

import type { Graph } from "./graph.js";
import { type Anatomy, Mushroom } from "./mushroom.js";
import { type Parameters, type SimpleParameters, USUAL_HERTZ } from "./parameters.js";
import { type Drive, type GraphLesion, type Kicks, type NetworkState, Simulator } from "./simulator.js";
import type { Spikes } from "./spikes.js";
import type { WiredHeap } from "./wiring.js";

export interface Model {
  graph: Graph;
  parameters: Parameters | SimpleParameters;
  /** `learned` is what it starts from. */
  learning: { anatomy: Anatomy; windowSteps: number; learned?: Float64Array | undefined } | null;
}

/** It acts from the step `start` up to, but not including, `end`. Its neurons are never refractory, even outside those. */
export interface TimedDrive extends Drive {
  hertz: number;
  start: number;
  end: number;
  /** In place of Poisson kicks. The first is at `start`. */
  pulses?: { period: number; millivolts: number };
}

export interface Stimulus {
  drive: TimedDrive[];
  kicks: Kicks;
  /** The dopamine neurons that teach throughout. `drive` has their kicks. */
  recruited: Int32Array;
  learn: boolean;
}

const NONE = new Int32Array();
export const NO_STIMULUS: Stimulus = { drive: [], kicks: { step: NONE, neuron: NONE }, recruited: NONE, learn: false };

export type Valence = "reward" | "punishment";

/** What a caller has asked for, and how far the window of learning has got. */
export interface Controls {
  rates: { neurons: number[]; hertz: number[] };
  learn: boolean;
  /** In this window, and for the next. */
  reinforced: Valence[];
  awaited: Valence[];
  spiked: number[];
}

const NEVER = Number.POSITIVE_INFINITY;

/** The drives that act at a step. The others count as 0 Hz. */
export const drivesAt = (drives: readonly TimedDrive[], step: number): Drive[] =>
  drives.map(({ neurons, hertz, start, end }) => ({ neurons, hertz: start <= step && step < end ? hertz : 0 }));

function nextPulse({ start, end, pulses }: TimedDrive, from: number): number {
  const step = pulses ? start + Math.max(0, Math.ceil((from - start) / pulses.period)) * pulses.period : NEVER;
  return step < end ? step : NEVER;
}

export class Simulation {
  readonly simulator: Simulator;
  readonly mushroom: Mushroom | undefined;
  learns = true;
  #stimulus!: Stimulus;
  /** In Hz, by neuron: what the caller adds to the stimulus. */
  readonly #rates = new Map<number, number>();
  #reinforced: Valence[] = [];
  readonly #awaited = new Set<Valence>();
  /** The step on which the drives must be worked out again. */
  #drivesHoldUntil = 0;

  constructor(
    readonly model: Model,
    heap?: WiredHeap,
  ) {
    const { graph, parameters, learning } = model;
    this.simulator = new Simulator(graph, parameters, heap);
    this.mushroom = learning
      ? new Mushroom(this.simulator, learning.anatomy, learning.windowSteps * parameters.dt_ms)
      : undefined;
  }

  /** Also replaces what has been learned. Follow it with `begin`. */
  lesion(lesion: GraphLesion, learned = this.model.learning?.learned): void {
    this.simulator.lesion(lesion);
    this.mushroom?.begin(learned);
  }

  /** From rest, at step 0. Only the lesion and what was learned remain. */
  begin(stimulus: Stimulus, seed: number, trial: number): void {
    this.#stimulus = stimulus;
    this.learns = stimulus.learn;
    this.#reinforced = [];
    this.#awaited.clear();
    this.clearRates();
    this.simulator.rest(seed, trial, stimulus.kicks);
  }

  /** Replaces the rates that were set for these neurons. */
  setRates(neurons: ArrayLike<number>, hertz: number | ArrayLike<number>): void {
    for (let at = 0; at < neurons.length; at++)
      this.#rates.set(neurons[at] as number, typeof hertz === "number" ? hertz : (hertz[at] as number));
    this.#drivesHoldUntil = 0;
  }

  /** Replaces the stimulus's drives, for a body whose senses change at every step. */
  driveWith(drives: readonly { neurons: Int32Array; hertz: number }[]): void {
    this.#stimulus = { ...this.#stimulus, drive: drives.map((drive) => ({ ...drive, start: 0, end: NEVER })) };
    this.#drivesHoldUntil = 0;
  }

  clearRates(): void {
    this.#rates.clear();
    this.#drivesHoldUntil = 0;
  }

  /** Through the next whole window, those dopamine neurons teach, and are driven. */
  reinforce(valence: Valence): void {
    this.#awaited.add(valence);
  }

  /** Plays up to, but not including, the step `end`. Each batch of spikes is overwritten by the next. */
  *play(end: number): Generator<Spikes> {
    const { simulator, mushroom } = this;
    const window = this.model.learning?.windowSteps ?? NEVER;
    for (let step = simulator.step; step < end;) {
      if (mushroom && step % window === 0) this.#beginWindow();
      if (step >= this.#drivesHoldUntil) this.#applyDrives(step);
      let stop = Math.min(end, this.#drivesHoldUntil, step - (step % window) + window);
      for (const drive of this.#stimulus.drive) {
        if (drive.pulses && nextPulse(drive, step) === step) simulator.kick(drive.neurons, drive.pulses.millivolts);
        stop = Math.min(stop, nextPulse(drive, step + 1));
      }
      for (; step < stop; step = simulator.step) {
        const spikes = simulator.advanceTowards(stop);
        if (spikes.step.length > 0) yield spikes;
      }
      if (this.learns && step % window === 0) mushroom?.learn();
    }
  }

  saveControls(): Controls {
    return {
      rates: { neurons: [...this.#rates.keys()], hertz: [...this.#rates.values()] },
      learn: this.learns,
      reinforced: this.#reinforced,
      awaited: [...this.#awaited],
      spiked: this.mushroom?.spikedInWindow() ?? [],
    };
  }

  /** Follows `begin`. Between windows, and with no caller who controls it, the state is enough. */
  load(state: NetworkState, controls?: Controls): void {
    this.simulator.load(state);
    if (!controls) return;
    this.setRates(controls.rates.neurons, controls.rates.hertz);
    this.learns = controls.learn;
    for (const valence of controls.reinforced) this.reinforce(valence);
    this.#beginWindow();
    for (const valence of controls.awaited) this.reinforce(valence);
    for (const neuron of controls.spiked) (this.simulator.counts[neuron] as number)++;
  }

  get #teachers(): number[] {
    return this.#reinforced.flatMap((valence) => this.model.learning?.anatomy[valence] ?? []);
  }

  #beginWindow(): void {
    if (this.#reinforced.length + this.#awaited.size > 0) this.#drivesHoldUntil = 0;
    this.#reinforced = [...this.#awaited];
    this.#awaited.clear();
    this.mushroom?.beginWindow(new Set([...this.#stimulus.recruited, ...this.#teachers]));
  }

  #applyDrives(step: number): void {
    const { drive } = this.#stimulus;
    this.simulator.drive([
      ...drivesAt(drive, step),
      { neurons: Int32Array.from(this.#rates.keys()), hertz: Float64Array.from(this.#rates.values()) },
      { neurons: Int32Array.from(this.#teachers), hertz: USUAL_HERTZ },
    ]);
    const changes = drive.flatMap(({ start, end }) => [start, end]).filter((change) => change > step);
    this.#drivesHoldUntil = changes.reduce((soonest, change) => Math.min(soonest, change), NEVER);
  }
}
