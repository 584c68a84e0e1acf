// A spiking network that its caller steps, so that any body or environment can be driven by a connectome.

import { LIMITS } from "../../config/limits.js";
import { choice, flag, parse, section, whole } from "../../config/parsing.js";
import { beneath, ConfigError, didYouMean, quote, SalticidError } from "../../errors.js";
import { labelAt } from "../../spiking/graph.js";
import { labelNamed, type Selector, select, selectorSchema } from "../../spiking/selector.js";
import { joinSpikes, type Spikes } from "../../spiking/spikes.js";
import type { ExperimentConfig } from "../experiment/schema.js";
import type { NetworkOptions, OpenNetwork } from "./open.js";

/** Indices, as `select` gives them; or whatever `select` takes, other than bare numbers. */
export type Neurons = number | ArrayLike<number> | Selector;

/** One value for all the neurons, or one for each. */
type Amounts = number | ArrayLike<number>;

const resetSchema = section({ trial: whole(0, LIMITS.seed).optional(), forget: flag().default(false) });

const isNumbers = (given: unknown): given is ArrayLike<number> =>
  ArrayBuffer.isView(given) || (Array.isArray(given) && given.every((own) => typeof own === "number"));

function checkAmounts(name: string, given: Amounts, count: number, least: number, most: number): void {
  const values = typeof given === "number" ? [given] : given;
  if (!isNumbers(values) || (values === given && values.length !== count))
    throw new ConfigError([name], `expected a number, or one for each of the ${count} neurons, got ${quote(given)}`);
  for (let at = 0; at < values.length; at++)
    if (!((values[at] as number) >= least && (values[at] as number) <= most))
      throw new ConfigError(
        values === given ? [name, at] : [name],
        `expected a number from ${least} to ${most}, got ${values[at]}`,
      );
}

export class Network {
  private constructor(private readonly open: OpenNetwork) {}

  /** One phase of one run of an experiment, which goes on for as long as it is stepped. */
  static async create(experiment: ExperimentConfig | string, options: NetworkOptions = {}): Promise<Network> {
    return new Network(await (await import("./open.js")).OpenNetwork.create(experiment, options));
  }

  /** A neuron's index is its position here. */
  get ids(): BigUint64Array {
    return this.#graph.ids.slice();
  }

  get neurons(): number {
    return this.#graph.ids.length;
  }

  get dtMs(): number {
    return this.open.simulation.model.parameters.dt_ms;
  }

  /** The steps in the experiment's `window_ms`, after each of which it learns. */
  get windowSteps(): number {
    return this.open.windowSteps;
  }

  /** Those for which it has dopamine neurons. */
  get valences(): ("reward" | "punishment")[] {
    return (["reward", "punishment"] as const).filter(
      (own) => this.open.simulation.model.learning?.anatomy[own].length,
    );
  }

  /** The next to be played. */
  get step(): number {
    return this.open.simulation.simulator.step;
  }

  /** Of the plastic edges, in the order of their sources and then their targets. */
  get multipliers(): Float64Array {
    return Float64Array.from(this.open.simulation.mushroom?.multipliers ?? []);
  }

  /** Whether the plastic edges change. */
  get learns(): boolean {
    return this.open.simulation.mushroom !== undefined && this.open.simulation.learns;
  }

  set learns(value: boolean) {
    if (beneath(["learns"], () => parse(flag(), value))) this.open.requireLearning();
    this.open.simulation.learns = value;
  }

  /** Gives rising indices. */
  select(selector: Selector): Int32Array {
    return select(this.#graph, parse(selectorSchema, selector));
  }

  /** A label of some neurons, or of all. */
  labels(name: string, neurons: Neurons = "*"): string[] {
    const label = labelNamed(this.#graph, String(name));
    if (label === undefined || label === "id")
      throw new ConfigError(
        ["name"],
        `expected a label, got ${quote(name)}; ${didYouMean(String(name), Object.keys(this.#graph.labels))}`,
      );
    return Array.from(this.#indicesOf(neurons), (neuron) => labelAt(this.#graph, label, neuron));
  }

  /** Poisson kicks from now on, added to the experiment's own. Even at 0 Hz, the neurons have no refractory period. */
  setRates(neurons: Neurons, hertz: Amounts): void {
    const indices = this.#indicesOf(neurons);
    checkAmounts("hertz", hertz, indices.length, 0, 1000 / this.dtMs);
    this.open.simulation.setRates(indices, hertz);
  }

  /** Undoes every `setRates`. */
  clearRates(): void {
    this.open.simulation.clearRates();
  }

  /** In the next step. The usual size is the experiment's `kick_mv`. */
  kick(neurons: Neurons, millivolts: Amounts = this.open.parameters.kick_mv): void {
    const indices = this.#indicesOf(neurons);
    checkAmounts("millivolts", millivolts, indices.length, -1e6, 1e6);
    this.open.simulation.simulator.kick(indices, millivolts);
  }

  /** Through the next whole window of learning, those dopamine neurons are driven, and teach. */
  reinforce(valence: "reward" | "punishment"): void {
    const known = beneath(["valence"], () => parse(choice(["reward", "punishment"]), valence));
    if (this.open.requireLearning()[known].length === 0)
      throw new ConfigError(["valence"], `expected some learning.${known} neurons, got none`);
    this.open.simulation.reinforce(known);
  }

  /** Gives the spikes of those steps, by step and then by neuron. The lists are the caller's to keep. */
  advance(steps: number): Spikes {
    const most = LIMITS.spikingSteps - this.step;
    if (!Number.isInteger(steps) || steps < 0 || steps > most)
      throw new ConfigError(["steps"], `expected a whole number from 0 to ${most}, got ${quote(steps)}`);
    const pieces: Spikes[] = [];
    let count = 0;
    for (const { step, neuron } of this.open.simulation.play(this.step + steps)) {
      pieces.push({ step: step.slice(), neuron: neuron.slice() });
      count += step.length;
      if (count > LIMITS.spikesAtOnce)
        throw new SalticidError(
          "OUT_OF_MEMORY",
          `expected at most ${LIMITS.spikesAtOnce} spikes in one call, got more; reset, and advance in slices`,
        );
    }
    return joinSpikes(pieces);
  }

  /** In mV, after the last step played: of some neurons, or of all. */
  voltages(neurons?: Neurons): Float64Array {
    const { simulator } = this.open.simulation;
    const indices = neurons === undefined ? this.#graph.ids.keys() : Array.from(this.#indicesOf(neurons));
    return Float64Array.from(indices, (neuron) => simulator.voltageOf(neuron));
  }

  /** Back to rest at step 0, with no rates set, and with the draws of `trial` (the next one). It keeps what it learned, unless told to `forget`. */
  reset(options: { trial?: number | undefined; forget?: boolean | undefined } = {}): void {
    const { trial = (this.open.trial + 1) % 2 ** 32, forget } = parse(resetSchema, options);
    this.open.reset(trial, forget);
  }

  /** All that has changed since it was created. */
  snapshot(): Uint8Array {
    return this.open.snapshot();
  }

  /** Takes a snapshot of this network, or of another made from the same experiment and run. */
  restore(snapshot: Uint8Array): void {
    this.open.restore(snapshot);
  }

  /** Writes what it has learned, for an experiment's or a mapping's `learning.load`. */
  saveLearning(path: string): Promise<void> {
    return this.open.saveLearning(path);
  }

  get #graph() {
    return this.open.simulation.model.graph;
  }

  #indicesOf(neurons: Neurons): ArrayLike<number> {
    const given = typeof neurons === "number" ? [neurons] : neurons;
    if (!isNumbers(given)) return beneath(["neurons"], () => this.select(given as Selector));
    const { length } = this.#graph.ids;
    for (let at = 0; at < given.length; at++)
      if (!Number.isInteger(given[at]) || (given[at] as number) < 0 || (given[at] as number) >= length)
        throw new ConfigError(
          ["neurons", at],
          `expected an index below ${length}, as select gives, got ${quote(given[at])}`,
        );
    return given;
  }
}
