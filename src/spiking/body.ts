// A spiking network in the spider's body. One tick is one window, and only signals and contact reach it.

import { LIMITS } from "../config/limits.js";
import { registry } from "../registry/index.js";
import { Mushroom } from "./mushroom.js";
import { USUAL_HERTZ } from "./parameters.js";
import { CHANNELS, type SpikingPolicy } from "./policy-file.js";
import { union } from "./selector.js";
import { type Drive, type GraphLesion, NO_LESION, Simulator } from "./simulator.js";
import type { Spikes } from "./spikes.js";

const STAY = registry.actions.indexOf("STAY");

/** What the network did in one window. */
export interface Activity {
  neurons: number;
  window_steps: number;
  /** Steps count from the window's start. */
  spikes: { step: number[]; neuron: number[] };
  /** For each action, its population's spikes per neuron. */
  votes: number[];
}

export class Body {
  readonly network: Simulator;
  readonly mushroom: Mushroom | undefined;
  /** Off for evaluation. */
  learns: boolean;
  /** Kept up only once it has been asked for by `watch`. */
  activity: Activity | undefined;
  readonly #channels: (Drive & { column: number; sign: number })[];
  readonly #silenced = new Set<Int32Array>();

  constructor(
    readonly policy: SpikingPolicy,
    private readonly lesion: GraphLesion = NO_LESION,
  ) {
    const { graph, parameters, inputs, anatomy, window_steps } = policy;
    this.network = new Simulator(graph, parameters);
    this.learns = policy.learn ?? true;
    this.mushroom = anatomy ? new Mushroom(this.network, anatomy, window_steps * parameters.dt_ms) : undefined;
    this.#channels = [...CHANNELS].flatMap(([name, { column, sign }]) =>
      inputs[name] ? { column, sign, neurons: Int32Array.from(inputs[name]), hertz: 0 } : [],
    );
  }

  watch(): void {
    const { graph, window_steps } = this.policy;
    this.activity = { neurons: graph.ids.length, window_steps, spikes: { step: [], neuron: [] }, votes: [] };
  }

  /** From the next window on, these neurons' spikes reach nobody; or they do again. */
  silence(neurons: Int32Array, isOn: boolean): void {
    if (isOn) this.#silenced.add(neurons);
    else this.#silenced.delete(neurons);
    this.network.lesionNeurons(this.#lesionNow);
  }

  get #lesionNow(): GraphLesion {
    return { ...this.lesion, silence: union([this.lesion.silence, ...this.#silenced]) };
  }

  /** Voltages and spikes under way never outlast an episode. What was learned does, unless it is `newborn`. */
  beginEpisode(seed: number, episode: number, newborn: boolean): void {
    if (newborn) {
      this.network.lesion(this.#lesionNow);
      this.mushroom?.begin(this.policy.learned);
    }
    this.network.rest(seed, episode);
  }

  /** `contact` says what the last tick brought. */
  act(row: Float32Array, contact: { ate: boolean; bitten: boolean }): number {
    const { network, mushroom } = this;
    const { anatomy, outputs, window_steps } = this.policy;
    if (network.step + window_steps > LIMITS.spikingSteps) network.rewindClock();
    const start = network.step;
    for (const channel of this.#channels)
      channel.hertz = USUAL_HERTZ * Math.min(1, Math.max(0, channel.sign * (row[channel.column] as number)));
    const recruited = [...((contact.ate && anatomy?.reward) || []), ...((contact.bitten && anatomy?.punishment) || [])];
    const dopamine = { neurons: Int32Array.from(recruited), hertz: USUAL_HERTZ };
    network.drive(recruited.length > 0 ? [...this.#channels, dopamine] : this.#channels);

    for (const population of outputs) for (const neuron of population) network.counts[neuron] = 0;
    const spikes: Activity["spikes"] = { step: [], neuron: [] };
    const note = ({ step, neuron }: Spikes) => {
      for (const at of step) spikes.step.push(at - start);
      for (const index of neuron) spikes.neuron.push(index);
    };
    const learner = this.learns ? mushroom : undefined;
    learner?.beginWindow(new Set(recruited));
    network.advance(start + window_steps, this.activity && note);
    learner?.learn();

    const votes = outputs.map(
      (population) =>
        population.reduce((sum, neuron) => sum + (network.counts[neuron] as number), 0) / population.length || 0,
    );
    this.activity &&= { ...this.activity, spikes, votes };
    const most = Math.max(...votes);
    return votes.indexOf(most) === votes.lastIndexOf(most) ? votes.indexOf(most) : STAY;
  }
}
