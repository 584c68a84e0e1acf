// A graph in the spiking kernel, with its state.

import { loadKernel } from "#kernels";
import * as layout from "../engine/generated/spiking.js";
import type { Heap } from "../engine/heap.js";
import { type Graph, positionAbove, sourceOf } from "./graph.js";
import type { Parameters, SimpleParameters } from "./parameters.js";
import type { Spikes } from "./spikes.js";
import { type WiredHeap, wiredHeap } from "./wiring.js";

const NO_SPIKES: Spikes = { step: new Int32Array(), neuron: new Int32Array() };

/** Sorted by step. Only the simple model's have currents. */
export interface Kicks extends Spikes {
  current?: Float64Array;
}

/** Poisson kicks. Its neurons have no refractory period while it lasts, even at 0 Hz. */
export interface Drive {
  neurons: Int32Array;
  /** One rate for all, or one for each. */
  hertz: number | Float64Array;
}

export interface GraphLesion {
  /** These still spike, to no effect. */
  silence: Int32Array;
  /** These never spike. */
  ablate: Int32Array;
  edges: Int32Array;
  /** The multiplier of each of those. */
  factors: Float64Array;
}

export const NO_LESION: GraphLesion = {
  silence: new Int32Array(),
  ablate: new Int32Array(),
  edges: new Int32Array(),
  factors: new Float64Array(),
};

/** All that changes as a network runs. */
export interface NetworkState {
  step: number;
  /** Five numbers for each neuron that has had any input: its index, v − rest, g, and the steps `since` and `opensAt`. */
  neurons: Float64Array;
  /** The spikes of each step that is still within the delay, by that step modulo (delay + 1). */
  volleys: number[][];
  /** Whether every neuron is being stepped, which rounds differently from skipping the idle ones. */
  eager: boolean;
  /** Pairs of a neuron and the mV that it is to be kicked by in the next step. */
  pulses?: number[];
}

/** After this many time constants, what is left of any voltage is below the last bit of one at rest. */
const FORGOTTEN_AFTER = 45;
/** Few enough that spikes are handed on steadily. */
const STEPS_PER_CALL = 500;
const STATE_FIELDS = [layout.Neuron.voltage, layout.Neuron.g, layout.Neuron.since, layout.Neuron.opensAt];

/** The log has room for this many spikes, beyond a step on which every neuron spikes. */
const LOG_SPIKES = 2 ** 16;

const longestDecayOf = ({ dt_ms, tau_membrane_ms, tau_synapse_ms }: Parameters) =>
  Math.ceil((FORGOTTEN_AFTER * Math.max(tau_membrane_ms, tau_synapse_ms)) / dt_ms);
const delayOf = ({ delay_ms, dt_ms }: Parameters) => Math.round(delay_ms / dt_ms);

/** At least as much as a network allocates, apart from its edges, multipliers and listed kicks. */
export function networkBytes({ ids }: Graph, parameters: Parameters | SimpleParameters): number {
  const [delay, decays] = "tau_ms" in parameters ? [1, 1] : [delayOf(parameters), longestDecayOf(parameters) + 1];
  return (ids.length + 1) * (224 + 4 * (delay + 1)) + decays * layout.Decay.$bytes + 16 * LOG_SPIKES;
}

function shiuFields(heap: Heap, parameters: Parameters) {
  const { dt_ms: dt, tau_membrane_ms: membrane, tau_synapse_ms: synapse, rest_mv } = parameters;
  const longestDecay = longestDecayOf(parameters);
  const decays = heap.array(Float64Array, 3 * (longestDecay + 1));
  let peakCoupling = 0;
  for (let steps = 0; steps < longestDecay; steps++) {
    const [ofVoltage, ofG] = [Math.exp((-steps * dt) / membrane), Math.exp((-steps * dt) / synapse)];
    const coupling = ((ofVoltage - ofG) * synapse) / (membrane - synapse);
    heap.fill(decays.byteOffset + steps * layout.Decay.$bytes, layout.Decay, { ofVoltage, ofG, coupling });
    peakCoupling = Math.max(peakCoupling, coupling);
  }
  return {
    threshold: parameters.threshold_mv - rest_mv,
    reset: parameters.reset_mv - rest_mv,
    synapse: parameters.synapse_mv,
    kick: parameters.kick_mv,
    delay: delayOf(parameters),
    decays: decays.byteOffset,
    longestDecay,
    peakCoupling,
  };
}

const simpleFields = (heap: Heap, parameters: SimpleParameters) => ({
  threshold: parameters.threshold_mv,
  reset: parameters.reset_mv,
  rest: parameters.rest_mv,
  synapse: parameters.synaptic_scale,
  leak: parameters.dt_ms / parameters.tau_ms,
  delay: 1,
  decays: heap.create(layout.Decay, { ofVoltage: 1 }),
});

export class Simulator {
  readonly heap: Heap;
  readonly kernel: layout.Exports;
  /** Each neuron's spikes, for as long as nobody clears them. */
  readonly counts: Int32Array;
  /** The edges, as the kernel reads them. */
  readonly wiring: Int32Array[];
  /** The driven neurons come first, and beside each its chance of a kick in a step. */
  readonly #driven: Int32Array;
  readonly #chances: Float64Array;
  #drivenCount = 0;
  /** For each neuron, 1 more than its position among the driven, or else 0. */
  readonly #placeOf: Int32Array;
  readonly #pulsed: Int32Array;
  readonly #pulses: Float64Array;
  /** For each neuron, where it last stood among the pulsed. */
  readonly #pulsedAt: Int32Array;
  readonly #refractorySteps: number;
  readonly #address: number;
  readonly #neurons: number;
  readonly #log: Spikes;
  readonly #volleys: Int32Array;
  readonly #volleySizes: Int32Array;
  readonly #multipliers = new Map<number, Float64Array>();
  readonly #multiplierAddresses: Uint32Array;
  readonly #kicks = new Map<Kicks, object>();
  #listed: Kicks | undefined;
  #lesion = NO_LESION;

  constructor(
    readonly graph: Graph,
    readonly parameters: Parameters | SimpleParameters,
    { heap, wiring }: WiredHeap = wiredHeap(graph),
  ) {
    const { firstEdges, targets, synapses } = wiring;
    this.heap = heap;
    const { length } = graph.ids;
    const instance = new WebAssembly.Instance(loadKernel("spiking"), { env: { memory: heap.memory } });
    this.kernel = instance.exports as unknown as layout.Exports;
    const model = "tau_ms" in parameters ? simpleFields(heap, parameters) : shiuFields(heap, parameters);
    const wholes = (count: number) => heap.array(Int32Array, count);
    this.wiring = [targets, synapses];
    this.counts = wholes(length);
    this.#multiplierAddresses = heap.array(Uint32Array, length);
    [this.#driven, this.#chances] = [wholes(length), heap.array(Float64Array, length)];
    [this.#pulsed, this.#pulses] = [wholes(length), heap.array(Float64Array, length)];
    [this.#placeOf, this.#pulsedAt] = [new Int32Array(length), new Int32Array(length)];
    this.#neurons = heap.allocate(length * layout.Neuron.$bytes);
    this.#log = { step: wholes(length + LOG_SPIKES), neuron: wholes(length + LOG_SPIKES) };
    this.#volleys = wholes((model.delay + 1) * length);
    this.#volleySizes = wholes(model.delay + 1);
    this.#address = heap.create(layout.Network, {
      ...model,
      neuronCount: length,
      neurons: this.#neurons,
      firstEdges: firstEdges.byteOffset,
      targets: targets.byteOffset,
      synapses: synapses.byteOffset,
      multipliers: this.#multiplierAddresses.byteOffset,
      // The kernel writes one past the end of this list.
      watched: wholes(length + 1).byteOffset,
      voltages: heap.allocate(8 * length),
      gs: heap.allocate(8 * length),
      closed: heap.allocate(length * layout.ClosedNeuron.$bytes),
      draws: heap.allocate((length + 3) * layout.Draw.$bytes),
      volleys: this.#volleys.byteOffset,
      volleySizes: this.#volleySizes.byteOffset,
      driven: this.#driven.byteOffset,
      chances: this.#chances.byteOffset,
      pulsed: this.#pulsed.byteOffset,
      pulses: this.#pulses.byteOffset,
      counts: this.counts.byteOffset,
      logSteps: this.#log.step.byteOffset,
      logNeurons: this.#log.neuron.byteOffset,
      logCapacity: this.#log.step.length,
    });
    this.#refractorySteps = "tau_ms" in parameters ? 0 : Math.round(parameters.refractory_ms / parameters.dt_ms);
    for (let neuron = 0; neuron < length; neuron++)
      heap.write(this.#at(neuron), layout.Neuron.refractory, this.#refractorySteps);
  }

  get step(): number {
    return this.heap.read(this.#address, layout.Network.step);
  }

  /** Replaces any earlier lesion, and anything learned. Follow it with `rest`. */
  lesion(lesion: GraphLesion): void {
    this.lesionNeurons(lesion);
    for (const own of this.#multipliers.values()) own.fill(1);
    for (const [at, edge] of lesion.edges.entries())
      (this.multiplierOf(edge)[0] as number) *= lesion.factors[at] as number;
  }

  /** Leaves the edges as they are. Follow it with `rest`. */
  lesionNeurons(lesion: GraphLesion): void {
    for (const [value, { silence, ablate }] of [this.#lesion, lesion].entries()) {
      for (const neuron of silence) this.heap.write(this.#at(neuron), layout.Neuron.silenced, value);
      for (const neuron of ablate) this.heap.write(this.#at(neuron), layout.Neuron.ablated, value);
    }
    this.#lesion = lesion;
  }

  /** A view that starts at the edge's own. */
  multiplierOf(edge: number): Float64Array {
    const source = sourceOf(this.graph, edge);
    const [first = 0, end = 0] = this.graph.firstEdges.subarray(source, source + 2);
    const own = this.#multipliers.get(source) ?? this.heap.array(Float64Array, end - first).fill(1);
    this.#multipliers.set(source, own);
    this.#multiplierAddresses[source] = own.byteOffset;
    return own.subarray(edge - first);
  }

  /** Starts from step 0, with no drive. */
  rest(seed: number, trial: number, kicks?: Kicks): void {
    const { heap } = this;
    if (kicks && !this.#kicks.has(kicks)) {
      const [kickSteps, kickNeurons] = [heap.store(kicks.step), heap.store(kicks.neuron)];
      const kickCurrents = kicks.current ? heap.store(kicks.current) : 0;
      this.#kicks.set(kicks, { kickSteps, kickNeurons, kickCurrents, kickCount: kicks.step.length });
    }
    this.#listed = kicks;
    heap.fill(this.#address, layout.Network, { seed, trial, kickCount: 0, ...(kicks && this.#kicks.get(kicks)) });
    this.drive([]);
    this.kernel.rest(this.#address);
  }

  /** Replaces all earlier drives. The rates of those that share a neuron add. */
  drive(drives: readonly Drive[]): void {
    const { heap, step } = this;
    const [driven, chances, placeOf] = [this.#driven, this.#chances, this.#placeOf];
    for (let at = 0; at < this.#drivenCount; at++) {
      placeOf[driven[at] as number] = 0;
      heap.write(this.#at(driven[at] as number), layout.Neuron.refractory, this.#refractorySteps);
    }
    let count = 0;
    for (const { neurons, hertz } of drives)
      for (let member = 0; member < neurons.length; member++) {
        const neuron = neurons[member] as number;
        if (placeOf[neuron] === 0) {
          driven[count] = neuron;
          chances[count] = 0;
          placeOf[neuron] = ++count;
        }
        (chances[(placeOf[neuron] as number) - 1] as number) +=
          typeof hertz === "number" ? hertz : (hertz[member] as number);
      }
    for (let at = 0; at < count; at++) {
      chances[at] = ((chances[at] as number) * this.parameters.dt_ms) / 1000;
      const neuron = this.#at(driven[at] as number);
      heap.write(neuron, layout.Neuron.refractory, 0);
      if (heap.read(neuron, layout.Neuron.opensAt) <= step) continue;
      this.kernel.endEagerly(this.#address);
      heap.fill(neuron, layout.Neuron, { opensAt: step, since: step - 1 });
    }
    this.#drivenCount = count;
    heap.write(this.#address, layout.Network.drivenCount, count);
  }

  /** In the next step played. Those on one neuron add, and a refractory neuron loses them. */
  kick(neurons: ArrayLike<number>, millivolts: number | ArrayLike<number>): void {
    const [pulsed, pulses, pulsedAt] = [this.#pulsed, this.#pulses, this.#pulsedAt];
    let count = this.heap.read(this.#address, layout.Network.pulsedCount);
    for (let member = 0; member < neurons.length; member++) {
      const neuron = neurons[member] as number;
      const at = pulsedAt[neuron] as number;
      if (at >= count || pulsed[at] !== neuron) {
        pulses[neuron] = 0;
        pulsedAt[neuron] = count;
        pulsed[count++] = neuron;
      }
      (pulses[neuron] as number) += typeof millivolts === "number" ? millivolts : (millivolts[member] as number);
    }
    this.heap.write(this.#address, layout.Network.pulsedCount, count);
  }

  /** Plays some steps towards `end`. The lists that it gives are overwritten by the next call. */
  advanceTowards(end: number): Spikes {
    const { heap, kernel } = this;
    const advance = "tau_ms" in this.parameters ? kernel.advanceSimply : kernel.advance;
    heap.write(this.#address, layout.Network.logCount, 0);
    advance(this.#address, Math.min(end, this.step + STEPS_PER_CALL));
    const count = heap.read(this.#address, layout.Network.logCount);
    return count > 0
      ? { step: this.#log.step.subarray(0, count), neuron: this.#log.neuron.subarray(0, count) }
      : NO_SPIKES;
  }

  /** Plays up to, but not including, the step `end`. What `onSpikes` is given is overwritten afterwards. */
  advance(end: number, onSpikes?: (spikes: Spikes) => void): void {
    while (this.step < end) {
      const spikes = this.advanceTowards(end);
      onSpikes?.(spikes);
    }
  }

  /** Lowers `step` to under two delays, so that it never overflows. No later spike changes, unless kicks are listed. */
  rewindClock(): void {
    const { heap, step } = this;
    this.kernel.endEagerly(this.#address);
    // Undelivered spikes are filed by their step modulo this.
    const period = this.#volleySizes.length;
    const shift = Math.max(0, Math.floor(step / period) - 1) * period;
    const forgotten = -1 - heap.read(this.#address, layout.Network.longestDecay);
    for (let neuron = 0; neuron < this.counts.length; neuron++)
      for (const field of [layout.Neuron.since, layout.Neuron.opensAt])
        heap.write(this.#at(neuron), field, Math.max(forgotten, heap.read(this.#at(neuron), field) - shift));
    const earlierSteps = heap.read(this.#address, layout.Network.earlierSteps) + shift;
    heap.fill(this.#address, layout.Network, { step: step - shift, earlierSteps });
  }

  /** In mV, after the last step played. */
  voltageOf(neuron: number): number {
    return ("tau_ms" in this.parameters ? 0 : this.parameters.rest_mv) + this.kernel.voltageOf(this.#address, neuron);
  }

  gOf(neuron: number): number {
    return this.kernel.gOf(this.#address, neuron);
  }

  voltages(): { v_mv: number[]; g_mv: number[] } {
    const neurons = [...this.counts.keys()];
    return { v_mv: neurons.map((neuron) => this.voltageOf(neuron)), g_mv: neurons.map((neuron) => this.gOf(neuron)) };
  }

  save(): NetworkState {
    this.kernel.endEagerly(this.#address);
    const neurons: number[] = [];
    for (let neuron = 0; neuron < this.counts.length; neuron++)
      if (this.heap.read(this.#at(neuron), layout.Neuron.since) >= 0)
        neurons.push(neuron, ...STATE_FIELDS.map((field) => this.heap.read(this.#at(neuron), field)));
    const volleys = Array.from(this.#volleySizes, (size, at) => [
      ...this.#volleys.subarray(at * this.counts.length).subarray(0, size),
    ]);
    const eager = this.heap.read(this.#address, layout.Network.isEager) === 1;
    const pulsed = this.#pulsed.subarray(0, this.heap.read(this.#address, layout.Network.pulsedCount));
    const pulses = [...pulsed].flatMap((neuron) => [neuron, this.#pulses[neuron] as number]);
    return {
      step: this.step,
      neurons: Float64Array.from(neurons),
      volleys,
      eager,
      ...(pulses.length > 0 && { pulses }),
    };
  }

  /** Follows `rest`. */
  load({ step, neurons, volleys, eager, pulses = [] }: NetworkState): void {
    const { heap } = this;
    for (let at = 0; at < neurons.length; at += 1 + STATE_FIELDS.length)
      for (const [index, field] of STATE_FIELDS.entries())
        heap.write(this.#at(neurons[at] as number), field, neurons[at + 1 + index] as number);
    for (const [at, volley] of volleys.entries()) this.#volleys.set(volley, at * this.counts.length);
    this.#volleySizes.set(volleys.map(({ length }) => length));
    heap.fill(this.#address, layout.Network, {
      step,
      isEager: eager,
      nextKick: positionAbove(this.#listed?.step ?? [], step - 1),
    });
    this.kernel.watchAll(this.#address);
    for (let at = 0; at < pulses.length; at += 2) this.kick(pulses.slice(at, at + 1), pulses[at + 1] as number);
  }

  #at(neuron: number): number {
    return this.#neurons + neuron * layout.Neuron.$bytes;
  }
}
