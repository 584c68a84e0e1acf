// Lays training out in the kernel's memory: the brain with its critic, the environments, their steps and the learners.

import { type Architecture, type Module, modulesOf } from "../brain/architecture.js";
import { LANES, ROW_BYTES, rowsOfSignals, Wiring } from "../brain/wiring.js";
import type { Arena } from "../engine/arena.js";
import { EnvGroup, Learner, Trainer } from "../engine/generated/layout.js";
import { registry } from "../registry/index.js";
import { gainsOf } from "./init-weights.js";

/** Shares of a minibatch. No more threads than this can help. */
export const LEARNERS = 16;

const CLOCK_ROWS = 2;
const RECORD_ROWS = ["logProb", "rewardThenAdvantage", "valueThenTarget", "continues"] as const;

/** The brain's modules, and then the critic. */
export const trainedModules = (architecture: Architecture, criticUnits: readonly number[]): Module[] => [
  ...modulesOf(architecture),
  {
    name: "critic",
    signals: registry.signals,
    inputCount: registry.signals.length + CLOCK_ROWS,
    layers: [
      ...criticUnits.map((units) => ({ units, activation: "tanh" as const })),
      { units: 1, activation: "linear" },
    ],
  },
];

export interface RolloutShape {
  horizon: number;
  /** Samples in one step of the optimiser. */
  minibatch: number;
  critic: readonly number[];
}

export class RolloutBuffer {
  /** Of the kernel's Trainer record. */
  readonly address: number;
  readonly wiring: Wiring;
  readonly weights: Float32Array;
  readonly momentum: Float32Array;
  readonly variance: Float32Array;
  /** The sum of the learners' gradients, after a step of the optimiser. */
  readonly gradient: Float32Array;
  /** The rollout steps of the minibatch under way. */
  readonly order: Int32Array;
  readonly rolloutSteps: Float32Array;
  readonly stepCount: number;
  readonly groups: { address: number; activations: Float32Array }[];
  readonly learners: number[];

  constructor(
    readonly arena: Arena,
    architecture: Architecture,
    { horizon, minibatch, critic }: RolloutShape,
    weights: Float32Array,
  ) {
    const { heap } = arena;
    const wiring = new Wiring(heap, architecture, CLOCK_ROWS + RECORD_ROWS.length);
    const clock = wiring.reservedRow;
    const criticInputs = [...rowsOfSignals(registry.signals), clock, clock + ROW_BYTES];
    const criticNetwork = wiring.addNetwork(criticInputs, trainedModules(architecture, critic).at(-1)?.layers);
    this.wiring = wiring;
    this.weights = wiring.adopt(weights);
    const likeWeights = () => heap.array(Float32Array, this.weights.length);
    [this.momentum, this.variance, this.gradient] = [likeWeights(), likeWeights(), likeWeights()];

    const gains = likeWeights();
    gains.set(gainsOf(trainedModules(architecture, critic)));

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
    this.learners = records(LEARNERS, Learner);
    for (const learner of this.learners) {
      const own = { activations: wiring.newActivations().byteOffset, gradients: heap.allocate(wiring.activationBytes) };
      heap.fill(learner, Learner, { ...own, weightGradient: likeWeights().byteOffset });
    }
    this.stepCount = this.groups.length * horizon;
    this.rolloutSteps = heap.array(Float32Array, (this.stepCount * wiring.stepBytes) / 4);
    this.order = heap.array(Int32Array, minibatch / LANES);
    this.address = heap.create(Trainer, {
      brain: wiring.address,
      critic: criticNetwork,
      weightCount: this.weights.length,
      batch: arena.batch,
      groups: this.groups[0]?.address ?? 0,
      learners: this.learners[0] ?? 0,
      learnerCount: LEARNERS,
      activationBytes: wiring.activationBytes,
      horizon,
      rolloutSteps: this.rolloutSteps.byteOffset,
      stepBytes: wiring.stepBytes,
      order: this.order.byteOffset,
      stepsPerLearner: this.order.length / LEARNERS,
      clock,
      ...Object.fromEntries(RECORD_ROWS.map((name, index) => [name, clock + (CLOCK_ROWS + index) * ROW_BYTES])),
      gradient: this.gradient.byteOffset,
      momentum: this.momentum.byteOffset,
      variance: this.variance.byteOffset,
      gains: gains.byteOffset,
    });
  }

  /** Everything that training carries from one round to the next, apart from the worlds. */
  get carried(): Float32Array[] {
    const recurrent = this.groups.flatMap(({ activations }) =>
      this.wiring.proposerRows.map(({ previous, previousCount }) =>
        activations.subarray(previous / 4, previous / 4 + previousCount * LANES),
      ),
    );
    return [this.weights, this.momentum, this.variance, ...recurrent.filter(({ length }) => length > 0)];
  }
}
