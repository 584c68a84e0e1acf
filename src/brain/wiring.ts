// Lays a brain out in the kernel: gives every quantity a row of the activations, and every layer its rows.

import * as layout from "../engine/generated/layout.js";
import type { Heap } from "../engine/heap.js";
import { installLesion } from "../engine/lesion.js";
import { FIRST_RETINA_COLUMN, registry } from "../registry/index.js";
import { bitOfRetinaSignal } from "../registry/retina.js";
import {
  ACTION_COUNT,
  type Architecture,
  contextOf,
  EVIDENCE_ENTRIES,
  extensionsOf,
  GATES,
  isCell,
  type Layers,
  modulesOf,
  namesReadBy,
  VALENCES,
} from "./architecture.js";

export const LANES = layout.LaneCount.lanes;
export const ROW_BYTES = 4 * LANES;
/** The kernel's tiles may reach this far past a layer's last row, or past its last weight. */
const SPARE = 3;
/** PyTorch's. */
const LAYER_NORM_EPSILON = 1e-5;
/** From this many inputs and outputs, it pays to list each lane's own inputs that are not zero. */
const FEWEST_BY_LANE = { inputs: 64, outputs: 32 };

type LayerFields = { [Name in keyof typeof layout.Layer]?: number };
type Recurrence = { state: number; next: number; rows: number; passesGradient: boolean };

/** The rows that a layer keeps from one step to the next. */
const stateRowsOf = ({ kind, units }: Layers[number]) => (kind === "lstm" ? 2 * units : isCell(kind) ? units : 0);

const run = (first: number, count: number) => Array.from({ length: count }, (_, index) => first + index * ROW_BYTES);

/** Where one layer of the architecture ends up. An LSTM has twice as many rows as units. */
export interface WiredLayer {
  record: number;
  output: number;
  units: number;
  rows: number;
}

/** A network for training alone, whose weights follow the brain's. */
export interface Critic {
  layers: Layers;
  signals: readonly string[];
  /** Rows of a rollout step to set aside. It reads its signals, and then the first `reads` of these. */
  reservedRows: number;
  reads: number;
}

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
  /** In the order of their networks. */
  readonly recurrences: Recurrence[] = [];
  readonly criticAddress: number;
  /** By module. */
  readonly layers = new Map<string, WiredLayer[]>();
  readonly activationBytes: number;
  /** The kernel keeps each matrix input by input. These are their shapes, with the biases as one more input. */
  readonly #matrices: { inputs: number; outputs: number; first: number }[] = [];
  readonly #networks: number[] = [];
  #nextState: number;
  #scratchBytes = 0;
  #end = registry.signals.length * ROW_BYTES;
  #weightCount = 0;

  constructor(
    readonly heap: Heap,
    readonly architecture: Architecture,
    critic?: Critic,
  ) {
    const { proposers, arbitration, action_center, motor_cortex } = architecture;
    const readsInnerState = extensionsOf(architecture).some((name) => name !== "retina");
    const innerSignalCount = readsInnerState ? registry.extensions.signals.length : 0;
    this.#take(innerSignalCount);
    // Only the cells of the retina that it reads have rows.
    const retinaColumns = [...new Set(registry.columnsOf(namesReadBy(architecture)))].filter(
      (column) => column >= FIRST_RETINA_COLUMN,
    );
    const retina = this.#take(retinaColumns.length);
    const rowsOfSignals = (names: readonly string[]) =>
      registry
        .columnsOf(names)
        .map((column) =>
          column < FIRST_RETINA_COLUMN ? column * ROW_BYTES : retina + retinaColumns.indexOf(column) * ROW_BYTES,
        );
    const remembered = proposers.map(({ recurrent, layers }) => {
      const previousCount = recurrent ? (layers[0]?.units ?? 0) : 0;
      return { previous: this.#take(previousCount), previousCount, response: this.#take(), kept: this.#take() };
    });
    const choices = { valence: this.#take(), intent: this.#take(), action: this.#take() };
    this.reservedRow = this.#take(critic?.reservedRows ?? 0);
    const allLayers = [...modulesOf(architecture).flatMap(({ layers }) => layers), ...(critic?.layers ?? [])];
    this.#nextState = this.#take(allLayers.reduce((sum, layer) => sum + stateRowsOf(layer), 0));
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
    proposers.forEach(({ name, inputs, layers, reflex, reflex_strength, gates, other_gates: other }, index) => {
      const { previous, previousCount, ...own } = this.proposerRows[index] as (typeof this.proposerRows)[number];
      // A network's first rows are its first layer's outputs.
      if (previousCount > 0)
        this.recurrences.push({ state: previous, next: this.#end, rows: previousCount, passesGradient: false });
      heap.fill(records + index * layout.Proposer.$bytes, layout.Proposer, {
        ...own,
        network: this.#addNetwork(name, [...rowsOfSignals(inputs), ...run(previous, previousCount)], layers),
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
      retina,
      retinaBits: heap.store(
        Int32Array.from(retinaColumns, (column) => bitOfRetinaSignal(column - FIRST_RETINA_COLUMN)),
      ),
      retinaCount: retinaColumns.length,
      proposers: records,
      proposerCount: proposers.length,
      hasArbitration: arbitration !== null,
      steers: arbitration?.steers ?? false,
      needsResponses: arbitration?.steers ?? false,
      evidence: heap.store(Uint32Array.from(evidence)),
      evidenceWeights: heap.store(Float32Array.from(EVIDENCE_ENTRIES, ([, weight]) => weight)),
      arbiter: this.#addNetwork("arbiter", evidence, arbitration?.layers),
      multiplierMiddle: (least + most) / 2,
      multiplierReach: (most - least) / 2,
      actionCenter: this.#addNetwork(
        "action_center",
        [...gated, ...rowsOfSignals(contextOf("action_center"))],
        action_center,
        gated.length,
      ),
      motorCortex: this.#addNetwork(
        "motor_cortex",
        [...intent, ...rowsOfSignals(contextOf("motor_cortex"))],
        motor_cortex,
      ),
    });
    const criticInputs = [...rowsOfSignals(critic?.signals ?? []), ...run(this.reservedRow, critic?.reads ?? 0)];
    this.criticAddress = this.#addNetwork("critic", criticInputs, critic?.layers);

    const recurrences = heap.createAll(layout.Recurrence, this.recurrences);
    heap.fill(this.address, layout.Brain, { recurrences, recurrenceCount: this.recurrences.length });
    const scratch = this.#take(Math.ceil(this.#scratchBytes / ROW_BYTES));
    for (const network of this.#networks) heap.write(network, layout.Network.scratch, scratch);
    this.activationBytes = this.#end;
  }

  /** Its weights follow those of the networks before it. The first `learned` inputs come from other networks. */
  #addNetwork(name: string, inputRows: readonly number[], given: Layers | null | undefined, learned = 0): number {
    let inputs = inputRows;
    const parts = (given ?? []).map((layer, index) => {
      const isSparse = index === 0 || given?.[index - 1]?.activation === "relu";
      const own = this.#addLayer(layer, inputs, index === 0 ? learned : inputs.length, isSparse);
      inputs = run(own.at(-1)?.output ?? 0, layer.units);
      return { own, output: inputs[0] ?? 0, units: layer.units, rows: stateRowsOf(layer) || layer.units };
    });
    const records = parts.flatMap(({ own }) => own);
    const layers = this.heap.createAll(layout.Layer, records);
    const recordOf = (own: LayerFields[]) => layers + records.indexOf(own.at(-1) ?? {}) * layout.Layer.$bytes;
    if (given)
      this.layers.set(
        name,
        parts.map(({ own, ...layer }) => ({ ...layer, record: recordOf(own) })),
      );
    const network = this.heap.create(layout.Network, { layers, layerCount: records.length, output: inputs[0] ?? 0 });
    this.#networks.push(network);
    return network;
  }

  /** `isSparse` says that many of its inputs will be zero. */
  #addLayer(layer: Layers[number], inputs: readonly number[], learned: number, isSparse: boolean): LayerFields[] {
    const { kind = "dense", units, activation, eps = LAYER_NORM_EPSILON } = layer;
    const common = { kind: layout.LayerKind[kind], activation: layout.Activation[activation], outputCount: units };
    if (kind === "layer_norm") {
      const own = { inputs: this.#storeTerms(inputs, 0), output: this.#take(units), epsilon: eps };
      return [{ ...common, ...own, firstWeight: this.#addMatrix(2, units) }];
    }
    if (!isCell(kind)) return [{ ...this.#addDense(inputs, units, learned, isSparse), ...common }];

    const [state, rows] = [this.#nextState, stateRowsOf(layer)];
    this.#nextState += rows * ROW_BYTES;
    const onInputs = this.#addDense(inputs, GATES[kind] * units, learned, isSparse);
    const onState = this.#addDense(run(state, units), GATES[kind] * units, units, false);
    const output = this.#take(rows);
    this.recurrences.push({ state, next: output, rows, passesGradient: true });
    return [onInputs, onState, { ...common, output, state, fromInputs: onInputs.output, fromState: onState.output }];
  }

  #addDense(inputs: readonly number[], units: number, learnedInputs: number, isSparse: boolean) {
    const inputCount = inputs.length + 1;
    const output = this.#take(units + SPARE);
    const isLarge = inputCount >= FEWEST_BY_LANE.inputs && units >= FEWEST_BY_LANE.outputs;
    // A transpose of the outputs, and lists of terms for four lanes or of lanes for one input.
    const scratchBytes = (units + SPARE) * ROW_BYTES + Math.max(4 * inputCount, LANES) * layout.Term.$bytes;
    this.#scratchBytes = Math.max(this.#scratchBytes, scratchBytes);
    return {
      skipping: layout.Skipping[isSparse ? (isLarge ? "byLane" : "byGroup") : "none"],
      inputs: this.#storeTerms([...inputs, this.rows.ones], units),
      inputCount,
      learnedInputs,
      outputs: this.#storeTerms(run(output, units), 1),
      output,
      outputCount: units,
      firstWeight: this.#addMatrix(inputCount, units),
    };
  }

  /** Each row's weights start `stride` floats after the last's. */
  #storeTerms(rows: readonly number[], stride: number): number {
    const terms = rows.map((row, index) => ({ row, weights: 4 * stride * index }));
    return this.heap.createAll(layout.Term, terms);
  }

  #addMatrix(inputs: number, outputs: number): number {
    const first = this.#weightCount;
    this.#matrices.push({ inputs, outputs, first });
    this.#weightCount += inputs * outputs;
    return first;
  }

  /** Zeros, one for each weight of all the networks, padded to whole vectors and with room for tiles to spill. */
  newWeights(): Float32Array {
    const length = Math.ceil(this.#weightCount / 4) * 4;
    return this.heap.array(Float32Array, length + SPARE).subarray(0, length);
  }

  /** A copy of a number for each weight, from the order of `blocksOf` into the kernel's or back. */
  reorder(values: Float32Array, into: "kernel" | "blocks"): Float32Array {
    const result = values.slice();
    for (const { inputs, outputs, first } of this.#matrices) {
      const [rows, columns] = into === "kernel" ? [outputs, inputs] : [inputs, outputs];
      for (let row = 0; row < rows; row++)
        for (let column = 0; column < columns; column++)
          result[first + column * rows + row] = values[first + row * columns + column] as number;
    }
    return result;
  }

  /** Copies weights in for all the networks, and gives the kernel's own. */
  adopt(weights: Float32Array): Float32Array {
    const own = this.newWeights();
    own.set(this.reorder(weights, "kernel"));
    this.heap.write(this.address, layout.Brain.weights, own.byteOffset);
    return own;
  }

  /** For that many steps, one after another. */
  newActivations(steps = 1): Float32Array {
    const activations = this.heap.array(Float32Array, (steps * this.activationBytes) / 4);
    for (let first = 0; first < activations.length; first += this.activationBytes / 4)
      for (const row of [this.rows.ones, ...this.proposerRows.map(({ kept }) => kept)])
        activations.fill(1, first + row / 4, first + row / 4 + LANES);
    return activations;
  }

  #take(rows = 1): number {
    this.#end += rows * ROW_BYTES;
    return this.#end - rows * ROW_BYTES;
  }
}
