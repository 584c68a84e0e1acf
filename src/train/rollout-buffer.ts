// Lays training out in the kernel's memory: the brain with its critic, the environments, their steps and the learners.

import { type Architecture, type Cell, hasCells, type Module, modulesOf, namesReadBy } from "../brain/architecture.js";
import { hiddenLayer } from "../brain/design.js";
import { LANES, ROW_BYTES, Wiring } from "../brain/wiring.js";
import type { Arena } from "../engine/arena.js";
import { EnvGroup, Learner, Trainer } from "../engine/generated/layout.js";
import { registry } from "../registry/index.js";
import { gainsOf } from "./init-weights.js";

/** Shares of a minibatch. No more threads than this can help. */
export const LEARNERS = 16;

const CLOCK_ROWS = 2;
const RECORD_ROWS = ["logProb", "rewardThenAdvantage", "valueThenTarget", "continues"] as const;

/** The base signals, and any that the brain reads of its aversions and its retina. */
const criticSignalsOf = (architecture: Architecture) => [
  ...new Set([
    ...registry.signals,
    ...registry.signalsOf(namesReadBy(architecture)).filter((name) => /^retina_|^predator_/.test(name)),
  ]),
];

/** The brain's modules, and then the critic. */
export const trainedModules = (
  architecture: Architecture,
  criticUnits: readonly number[],
  criticCell: Cell | null = null,
): Module[] => [
  ...modulesOf(architecture),
  {
    name: "critic",
    signals: criticSignalsOf(architecture),
    inputCount: criticSignalsOf(architecture).length + CLOCK_ROWS,
    layers: [
      ...criticUnits.map((units, index) => hiddenLayer(units, index === 0 ? criticCell : null)),
      { units: 1, activation: "linear" },
    ],
  },
];

export interface RolloutShape {
  horizon: number;
  /** Samples in one step of the optimiser. */
  minibatch: number;
  critic: readonly number[];
  critic_memory?: Cell | null;
}

export class RolloutBuffer {
  /** Of the kernel's Trainer record. */
  readonly address: number;
  readonly wiring: Wiring;
  /** This and the next three are in the kernel's order; see `Wiring.reorder`. */
  readonly weights: Float32Array;
  readonly momentum: Float32Array;
  readonly variance: Float32Array;
  /** The sum of the learners' gradients, after a step of the optimiser. */
  readonly gradient: Float32Array;
  /** The sequences of the minibatch under way. */
  readonly order: Int32Array;
  readonly rolloutSteps: Float32Array;
  readonly stepCount: number;
  /** In a round: whole rollouts of a group if any network has a GRU or an LSTM, and otherwise single steps. */
  readonly sequenceCount: number;
  readonly groups: { address: number; activations: Float32Array }[];
  readonly learners: number[];

  constructor(
    readonly arena: Arena,
    architecture: Architecture,
    { horizon, minibatch, critic, critic_memory }: RolloutShape,
    weights: Float32Array,
  ) {
    const { heap } = arena;
    const modules = trainedModules(architecture, critic, critic_memory);
    const { layers = [], signals = [] } = modules.at(-1) ?? {};
    const reservedRows = CLOCK_ROWS + RECORD_ROWS.length;
    const wiring = new Wiring(heap, architecture, { layers, signals, reservedRows, reads: CLOCK_ROWS });
    const clock = wiring.reservedRow;
    this.wiring = wiring;
    this.weights = wiring.adopt(weights);
    const likeWeights = () => wiring.newWeights();
    [this.momentum, this.variance, this.gradient] = [likeWeights(), likeWeights(), likeWeights()];

    const gains = likeWeights();
    gains.set(wiring.reorder(gainsOf(modules), "kernel"));

    const records = (count: number, { $bytes }: { $bytes: number }) => {
      const first = heap.allocate(count * $bytes);
      return Array.from({ length: count }, (_, index) => first + index * $bytes);
    };
    this.groups = records(arena.options.envs / LANES, EnvGroup).map((address) => {
      const activations = wiring.newActivations();
      heap.fill(address, EnvGroup, {
        activations: activations.byteOffset,
        stream: heap.allocate(arena.kernel.policyStateBytes()),
      });
      return { address, activations };
    });
    const sequenceLength = hasCells(modules) ? horizon : 1;
    this.order = heap.array(Int32Array, minibatch / LANES / sequenceLength);
    this.learners = records(Math.min(LEARNERS, this.order.length), Learner);
    for (const learner of this.learners) {
      const own = {
        activations: wiring.newActivations(sequenceLength).byteOffset,
        gradients: heap.allocate(wiring.activationBytes),
      };
      heap.fill(learner, Learner, { ...own, weightGradient: likeWeights().byteOffset });
    }
    this.stepCount = this.groups.length * horizon;
    this.rolloutSteps = heap.array(Float32Array, (this.stepCount * wiring.stepBytes) / 4);
    this.sequenceCount = this.stepCount / sequenceLength;
    this.address = heap.create(Trainer, {
      brain: wiring.address,
      critic: wiring.criticAddress,
      weightCount: this.weights.length,
      batch: arena.batch,
      groups: this.groups[0]?.address ?? 0,
      learners: this.learners[0] ?? 0,
      learnerCount: this.learners.length,
      activationBytes: wiring.activationBytes,
      horizon,
      rolloutSteps: this.rolloutSteps.byteOffset,
      stepBytes: wiring.stepBytes,
      order: this.order.byteOffset,
      sequenceCount: this.order.length,
      sequenceLength,
      clock,
      ...Object.fromEntries(RECORD_ROWS.map((name, index) => [name, clock + (CLOCK_ROWS + index) * ROW_BYTES])),
      gradient: this.gradient.byteOffset,
      momentum: this.momentum.byteOffset,
      variance: this.variance.byteOffset,
      gains: gains.byteOffset,
    });
  }

  /** A copy of all that training carries from one round to the next, apart from the worlds. */
  get carried(): Float32Array[] {
    return [
      ...this.#perWeight.map((own) => this.wiring.reorder(own, "blocks")),
      ...this.#states.map((own) => own.slice()),
    ];
  }

  set carried(arrays: readonly Float32Array[]) {
    for (const [index, own] of [...this.#perWeight, ...this.#states].entries()) {
      const given = arrays[index] as Float32Array;
      own.set(index < this.#perWeight.length ? this.wiring.reorder(given, "kernel") : given);
    }
  }

  get #perWeight(): Float32Array[] {
    return [this.weights, this.momentum, this.variance];
  }

  get #states(): Float32Array[] {
    return this.groups.flatMap(({ activations }) =>
      this.wiring.recurrences.map(({ state, rows }) => activations.subarray(state / 4, state / 4 + rows * LANES)),
    );
  }
}
