// Dense layers, forward and back. Sums run in the order of a layer's inputs, on every machine.

import { addressOf, Records, Values } from "../support/arrays";
import { all, limited, sumOfLanes } from "../support/vectors";
import { Activations, LaneCount, ROW_BYTES, Row, tanh } from "./activations";

export enum Activation {
  linear,
  /** Linear, within ±20. */
  clipped,
  tanh,
  relu,
}

const LOGIT_LIMIT: f32 = 20;

@unmanaged
export class Layer {
  /** The last input is a row of ones, so the last weight of each output is its bias. */
  inputs: Values<Row>;
  inputCount: i32;
  /** This many of the first inputs come from other layers, and are passed their gradients. */
  learnedInputs: i32;
  /** Neighbouring rows. */
  outputs: Values<Row>;
  outputCount: i32;
  /** Where its weights start among the brain's, output by output. */
  firstWeight: i32;
  activation: i32;
}

@unmanaged
export class Mlp {
  layers: Records<Layer>;
  /** 0 for a stage that the brain does without. */
  layerCount: i32;
  /** The first row of the last layer. */
  output: Row;
}

/** @inline */
function plus(sum: v128, a: v128, b: v128): v128 {
  return f32x4.add(sum, f32x4.mul(a, b));
}

/**
 * Adds weighted sums of the source rows to the target rows. Three rows by twelve lanes are summed
 * at once, which is as much as fits in the registers. A short last tile repeats its last row.
 */
function addProducts(
  target: Activations,
  targetRows: Values<Row>,
  targetCount: i32,
  source: Activations,
  sourceRows: Values<Row>,
  sourceCount: i32,
  weights: usize,
  targetStride: usize,
  sourceStride: usize,
  lanes: i32,
): void {
  const end = addressOf(sourceRows.from(sourceCount));
  for (let first = 0; first < targetCount; first += 3) {
    const second = min(first + 1, targetCount - 1);
    const third = min(first + 2, targetCount - 1);
    for (let lane = 0; lane < lanes; lane += LaneCount.laneGroup) {
      const a = addressOf(target.lanesFrom(lane)) + targetRows.get(first);
      const b = addressOf(target.lanesFrom(lane)) + targetRows.get(second);
      const c = addressOf(target.lanesFrom(lane)) + targetRows.get(third);
      let a0 = v128.load(a);
      let a1 = v128.load(a, 16);
      let a2 = v128.load(a, 32);
      let b0 = v128.load(b);
      let b1 = v128.load(b, 16);
      let b2 = v128.load(b, 32);
      let c0 = v128.load(c);
      let c1 = v128.load(c, 16);
      let c2 = v128.load(c, 32);
      let weightA = weights + usize(first) * targetStride;
      let weightB = weights + usize(second) * targetStride;
      let weightC = weights + usize(third) * targetStride;
      const sources = addressOf(source.lanesFrom(lane));
      let row = addressOf(sourceRows);
      do {
        const from = sources + load<Row>(row);
        const x0 = v128.load(from);
        const x1 = v128.load(from, 16);
        const x2 = v128.load(from, 32);
        let weight = v128.load32_splat(weightA);
        a0 = plus(a0, weight, x0);
        a1 = plus(a1, weight, x1);
        a2 = plus(a2, weight, x2);
        weight = v128.load32_splat(weightB);
        b0 = plus(b0, weight, x0);
        b1 = plus(b1, weight, x1);
        b2 = plus(b2, weight, x2);
        weight = v128.load32_splat(weightC);
        c0 = plus(c0, weight, x0);
        c1 = plus(c1, weight, x1);
        c2 = plus(c2, weight, x2);
        weightA += sourceStride;
        weightB += sourceStride;
        weightC += sourceStride;
        row += 4;
      } while (row != end);
      storeThree(a, a0, a1, a2);
      storeThree(b, b0, b1, b2);
      storeThree(c, c0, c1, c2);
    }
  }
}

/** @inline */
function storeThree(at: usize, first: v128, second: v128, third: v128): void {
  v128.store(at, first);
  v128.store(at, second, 16);
  v128.store(at, third, 32);
}

export function runMlp(network: Mlp, weights: Values<f32>, activations: Activations, lanes: i32): void {
  for (let index = 0; index < network.layerCount; index++) {
    const layer = network.layers.at(index);
    const first = addressOf(activations) + layer.outputs.get(0);
    const own = addressOf(weights.from(layer.firstWeight));
    memory.fill(first, 0, usize(layer.outputCount) * ROW_BYTES);
    addProducts(
      activations,
      layer.outputs,
      layer.outputCount,
      activations,
      layer.inputs,
      layer.inputCount,
      own,
      layer.inputCount * 4,
      4,
      lanes,
    );
    if (layer.activation != Activation.linear) activate(layer.activation, first, layer.outputCount, lanes);
  }
}

function activate(activation: Activation, first: usize, rows: i32, lanes: i32): void {
  const low: f32 = activation == Activation.relu ? 0 : -LOGIT_LIMIT;
  const high: f32 = activation == Activation.relu ? Infinity : LOGIT_LIMIT;
  for (let row = first; row < first + usize(rows) * ROW_BYTES; row += ROW_BYTES) {
    const end = row + usize(lanes) * 4;
    if (activation == Activation.tanh) for (let at = row; at < end; at += 16) v128.store(at, tanh(v128.load(at)));
    else for (let at = row; at < end; at += 16) v128.store(at, limited(v128.load(at), low, high));
  }
}

/** `gradients` mirrors `activations`, and holds the loss's gradient at the network's output. Adds to `weightGradient`. */
export function backpropagate(
  network: Mlp,
  weights: Values<f32>,
  weightGradient: Values<f32>,
  activations: Activations,
  gradients: Activations,
): void {
  for (let index = network.layerCount - 1; index >= 0; index--) {
    const layer = network.layers.at(index);
    const own = addressOf(weights.from(layer.firstWeight));
    undoActivation(layer, activations, gradients);
    addWeightGradient(layer, weightGradient.from(layer.firstWeight), activations, gradients);
    addProducts(
      gradients,
      layer.inputs,
      layer.learnedInputs,
      gradients,
      layer.outputs,
      layer.outputCount,
      own,
      4,
      layer.inputCount * 4,
      LaneCount.lanes,
    );
  }
}

function undoActivation(layer: Layer, activations: Activations, gradients: Activations): void {
  const first = layer.outputs.get(0);
  const activation = layer.activation;
  if (activation == Activation.linear) return;
  for (let at = first; at < first + usize(layer.outputCount) * ROW_BYTES; at += 16) {
    const output = v128.load(addressOf(activations) + at);
    let grad = v128.load(addressOf(gradients) + at);
    if (activation == Activation.tanh) grad = f32x4.mul(grad, f32x4.sub(all(1), f32x4.mul(output, output)));
    else if (activation == Activation.relu) grad = v128.and(grad, f32x4.gt(output, all(0)));
    else grad = v128.and(grad, f32x4.lt(f32x4.abs(output), all(LOGIT_LIMIT)));
    v128.store(addressOf(gradients) + at, grad);
  }
}

/** Three outputs by three inputs at once, each summed over the lanes. */
function addWeightGradient(
  layer: Layer,
  weightGradient: Values<f32>,
  activations: Activations,
  gradients: Activations,
): void {
  const outputs = layer.outputCount;
  const inputs = layer.inputCount;
  for (let output = 0; output < outputs; output += 3) {
    const a = addressOf(gradients) + layer.outputs.get(output);
    for (let input = 0; input < inputs; input += 3) {
      const x = addressOf(activations) + layer.inputs.get(input);
      const y = addressOf(activations) + layer.inputs.get(min(input + 1, inputs - 1));
      const z = addressOf(activations) + layer.inputs.get(min(input + 2, inputs - 1));
      let ax = all(0);
      let ay = ax;
      let az = ax;
      let bx = ax;
      let by = ax;
      let bz = ax;
      let cx = ax;
      let cy = ax;
      let cz = ax;
      // A short last tile reads the rows below its own, which always exist, and drops their sums.
      for (let at: usize = 0; at < ROW_BYTES; at += 16) {
        const xs = v128.load(x + at);
        const ys = v128.load(y + at);
        const zs = v128.load(z + at);
        let grad = v128.load(a + at);
        ax = plus(ax, grad, xs);
        ay = plus(ay, grad, ys);
        az = plus(az, grad, zs);
        grad = v128.load(a + at, ROW_BYTES);
        bx = plus(bx, grad, xs);
        by = plus(by, grad, ys);
        bz = plus(bz, grad, zs);
        grad = v128.load(a + at, 2 * ROW_BYTES);
        cx = plus(cx, grad, xs);
        cy = plus(cy, grad, ys);
        cz = plus(cz, grad, zs);
      }
      const first = weightGradient.from(output * inputs + input);
      addSums(first, inputs - input, ax, ay, az);
      if (output + 1 < outputs) addSums(first.from(inputs), inputs - input, bx, by, bz);
      if (output + 2 < outputs) addSums(first.from(2 * inputs), inputs - input, cx, cy, cz);
    }
  }
}

/** @inline */
function addSums(into: Values<f32>, room: i32, first: v128, second: v128, third: v128): void {
  into.set(0, into.get(0) + sumOfLanes(first));
  if (room > 1) into.set(1, into.get(1) + sumOfLanes(second));
  if (room > 2) into.set(2, into.get(2) + sumOfLanes(third));
}
