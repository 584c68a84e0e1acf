// Lays a brain out in the kernel: gives every quantity a row of the activations, and every layer its rows.

import * as layout from "../engine/generated/layout.js";
import type { Heap } from "../engine/heap.js";
import { installLesion } from "../engine/lesion.js";
import { registry } from "../registry/index.js";
import {
  ACTION_COUNT,
  type Architecture,
  contextOf,
  EVIDENCE_ENTRIES,
  extensionsOf,
  type Layers,
  VALENCES,
} from "./architecture.js";

export const LANES = layout.LaneCount.lanes;
export const ROW_BYTES = 4 * LANES;
/** The kernel's tiles of three rows may read this far past a layer's last. */
const SPARE_ROWS = 2;

const run = (first: number, count: number) => Array.from({ length: count }, (_, index) => first + index * ROW_BYTES);

export const rowsOfSignals = (names: readonly string[]) =>
  registry.columnsOf(names).map((column) => column * ROW_BYTES);

export class Wiring {
  /** The address of the kernel's Brain record. */
  readonly address: number;
  /** The bytes at the start of the activations from which the rest of a step can be worked out again. */
  readonly stepBytes: number;
  /** The first of a rollout step's rows that were set aside for the caller. */
  readonly reservedRow: number;
  readonly rows;
  readonly proposerRows;
  readonly evidenceRows: number[];
  #end = registry.signals.length * ROW_BYTES;
  #weightCount = 0;

  constructor(
    readonly heap: Heap,
    readonly architecture: Architecture,
    reservedRows = 0,
  ) {
    const { proposers, arbitration, action_center, motor_cortex } = architecture;
    const innerSignalCount = extensionsOf(architecture).length > 0 ? registry.extensions.signals.length : 0;
    this.#take(innerSignalCount);
    const remembered = proposers.map(({ recurrent, layers }) => {
      const previousCount = recurrent ? (layers[0]?.units ?? 0) : 0;
      return { previous: this.#take(previousCount), previousCount, response: this.#take(), kept: this.#take() };
    });
    const choices = { valence: this.#take(), intent: this.#take(), action: this.#take() };
    this.reservedRow = this.#take(reservedRows);
    this.stepBytes = this.#end;
    const rows = {
      ...choices,
      ones: this.#take(),
      cues: this.#take(Object.keys(layout.Cue).length),
      scores: this.#take(VALENCES.length),
      intentOneHot: this.#take(ACTION_COUNT),
      logits: this.#take(ACTION_COUNT),
      draws: this.#take(2),
    };
    this.rows = rows;
    this.proposerRows = remembered.map((own) => ({ ...own, gate: this.#take(), gated: this.#take(ACTION_COUNT) }));

    const records = heap.allocate(proposers.length * layout.Proposer.$bytes);
    proposers.forEach(({ inputs, layers, reflex, reflex_strength, gates, other_gates: other }, index) => {
      const own = this.proposerRows[index] as (typeof this.proposerRows)[number];
      heap.fill(records + index * layout.Proposer.$bytes, layout.Proposer, {
        ...own,
        network: this.addNetwork([...rowsOfSignals(inputs), ...run(own.previous, own.previousCount)], layers),
        reflex: layout.Reflex[reflex],
        reflexStrength: reflex_strength,
        gates: heap.store(Float32Array.from(gates)),
        ...(other && {
          otherGates: heap.store(Float32Array.from(other.gates)),
          switchSignal: rowsOfSignals([other.while])[0] ?? 0,
          switchRival: typeof other.exceeds === "string" ? (rowsOfSignals([other.exceeds])[0] ?? 0) : rows.ones,
          switchFactor: typeof other.exceeds === "string" ? 1 : other.exceeds,
        }),
      });
    });
    const cues: Record<string, number> = layout.Cue;
    const evidence = EVIDENCE_ENTRIES.flatMap(([name]) =>
      name in cues ? rows.cues + (cues[name] as number) * ROW_BYTES : rowsOfSignals([name]),
    );
    this.evidenceRows = evidence;
    const gated = this.proposerRows.flatMap((own) => run(own.gated, ACTION_COUNT));
    const intent = run(rows.intentOneHot, ACTION_COUNT);
    const [least, most] = arbitration?.multipliers ?? [1, 1];
    this.address = heap.create(layout.Brain, {
      ...rows,
      lesion: installLesion(heap, architecture.lesion),
      innerSignalCount,
      proposers: records,
      proposerCount: proposers.length,
      hasArbitration: arbitration !== null,
      steers: arbitration?.steers ?? false,
      needsResponses: arbitration?.steers ?? false,
      evidence: heap.store(Uint32Array.from(evidence)),
      evidenceWeights: heap.store(Float32Array.from(EVIDENCE_ENTRIES, ([, weight]) => weight)),
      arbiter: this.addNetwork(evidence, arbitration?.layers),
      multiplierMiddle: (least + most) / 2,
      multiplierReach: (most - least) / 2,
      actionCenter: this.addNetwork(
        [...gated, ...rowsOfSignals(contextOf("action_center"))],
        action_center,
        gated.length,
      ),
      motorCortex: this.addNetwork([...intent, ...rowsOfSignals(contextOf("motor_cortex"))], motor_cortex),
    });
  }

  get activationBytes(): number {
    return this.#end + SPARE_ROWS * ROW_BYTES;
  }

  /** Its weights follow those of the networks before it. The first `learned` inputs come from other networks. */
  addNetwork(inputRows: readonly number[], given: Layers | null | undefined, learned = 0): number {
    const { heap } = this;
    const layers = given ?? [];
    const records = heap.allocate(layers.length * layout.Layer.$bytes);
    let inputs = inputRows;
    layers.forEach(({ units, activation }, index) => {
      const outputs = run(this.#take(units), units);
      heap.fill(records + index * layout.Layer.$bytes, layout.Layer, {
        inputs: heap.store(Uint32Array.from([...inputs, this.rows.ones])),
        inputCount: inputs.length + 1,
        learnedInputs: index === 0 ? learned : inputs.length,
        outputs: heap.store(Uint32Array.from(outputs)),
        outputCount: units,
        firstWeight: this.#weightCount,
        activation: layout.Activation[activation],
      });
      this.#weightCount += units * (inputs.length + 1);
      inputs = outputs;
    });
    return heap.create(layout.Mlp, { layers: records, layerCount: layers.length, output: inputs[0] ?? 0 });
  }

  /** Copies weights in for all the networks. The view that it gives is padded to whole vectors. */
  adopt(weights: Float32Array): Float32Array {
    const own = this.heap.array(Float32Array, Math.ceil(this.#weightCount / 4) * 4);
    own.set(weights);
    this.heap.write(this.address, layout.Brain.weights, own.byteOffset);
    return own;
  }

  /** Call it once every network has been added. */
  newActivations(): Float32Array {
    const activations = this.heap.array(Float32Array, this.activationBytes / 4);
    for (const row of [this.rows.ones, ...this.proposerRows.map(({ kept }) => kept)])
      activations.fill(1, row / 4, row / 4 + LANES);
    return activations;
  }

  #take(rows = 1): number {
    this.#end += rows * ROW_BYTES;
    return this.#end - rows * ROW_BYTES;
  }
}
