// A network, forward and back. A sum runs in the order of its layer's inputs, on every machine.

import { addressOf, Values } from "../support/arrays";
import { all } from "../support/vectors";
import { Activations, LaneCount, Lanes, ROW_BYTES, tanhInPlace, tanhSlope } from "./activations";
import { runGru, runLstm, undoGru, undoLstm } from "./cells";
import { addDenseWeightGradient, addInputGradient, runDense } from "./dense";
import { Activation, Layer, LayerKind, Network, Skipping } from "./layer";
import { addSparseWeightGradient, runSparse } from "./sparse";

const LOGIT_LIMIT: f32 = 20;
/** With fewer outputs, listing an input's lanes costs more than it saves. */
const FEWEST_SPARSE_OUTPUTS = 20;

export function runNetwork(network: Network, weights: Values<f32>, activations: Activations, count: i32): void {
  const scratch = addressOf(activations) + network.scratch;
  for (let index = 0; index < network.layerCount; index++) {
    const layer = network.layers.at(index);
    const own = weights.from(layer.firstWeight);
    if (layer.kind == LayerKind.gru) runGru(layer, activations, count);
    else if (layer.kind == LayerKind.lstm) runLstm(layer, activations, count);
    else if (layer.kind == LayerKind.layer_norm)
      for (let lane = 0; lane < count; lane += 4) normalise(layer, own, activations.lanesFrom(lane));
    else if (layer.skipping == Skipping.byLane) runSparse(layer, addressOf(own), activations, count, scratch);
    else runDense(layer, addressOf(own), activations, count, scratch);
    if (layer.activation != Activation.linear) activate(layer, addressOf(activations) + layer.output, count);
    if (layer.silences != 0) silence(layer, addressOf(activations) + layer.output);
  }
}

function silence(layer: Layer, first: usize): void {
  for (let at: usize = 0; at < usize(layer.silenceRows) * ROW_BYTES; at += 16)
    v128.store(first + at, v128.and(v128.load(first + at), i32x4.eq(v128.load(layer.silences + at), i32x4.splat(0))));
}

/** As PyTorch's LayerNorm. Its gains come first among its weights, and then its biases. */
function normalise(layer: Layer, weights: Values<f32>, lanes: Lanes): void {
  const units = layer.outputCount;
  let sum = all(0);
  for (let unit = 0; unit < units; unit++) sum = f32x4.add(sum, lanes.get(layer.inputs.at(unit).row));
  const mean = f32x4.div(sum, all(f32(units)));
  let squares = all(0);
  for (let unit = 0; unit < units; unit++) {
    const centred = f32x4.sub(lanes.get(layer.inputs.at(unit).row), mean);
    lanes.set(layer.output, unit, centred);
    squares = f32x4.add(squares, f32x4.mul(centred, centred));
  }
  const scale = f32x4.div(all(1), f32x4.sqrt(f32x4.add(f32x4.div(squares, all(f32(units))), all(layer.epsilon))));
  for (let unit = 0; unit < units; unit++) {
    const scaled = f32x4.mul(f32x4.mul(lanes.get(layer.output, unit), scale), all(weights.get(unit)));
    lanes.set(layer.output, unit, f32x4.add(scaled, all(weights.get(units + unit))));
  }
}

function activate(layer: Layer, first: usize, count: i32): void {
  const activation = layer.activation;
  const low = all(activation == Activation.relu ? 0 : -LOGIT_LIMIT);
  const high = all(activation == Activation.relu ? Infinity : LOGIT_LIMIT);
  const bytes = usize(layer.outputCount) * ROW_BYTES;
  // With every lane in use, the rows are one stretch.
  const stride = count == LaneCount.lanes ? bytes : ROW_BYTES;
  for (let row = first; row < first + bytes; row += stride) {
    const end = row + stride - ROW_BYTES + usize(count) * 4;
    if (activation == Activation.tanh) tanhInPlace(row, end);
    else for (let at = row; at < end; at += 16) v128.store(at, f32x4.pmin(f32x4.pmax(v128.load(at), low), high));
  }
}

/**
 * `gradients` mirrors `activations`, and holds the loss's gradient at the network's output and at its next state.
 * Adds to `weightGradient`. No recipe makes a layer norm, so none comes here.
 */
export function backpropagate(
  network: Network,
  weights: Values<f32>,
  weightGradient: Values<f32>,
  activations: Activations,
  gradients: Activations,
): void {
  for (let index = network.layerCount - 1; index >= 0; index--) {
    const layer = network.layers.at(index);
    if (layer.kind == LayerKind.gru) undoGru(layer, activations, gradients);
    else if (layer.kind == LayerKind.lstm) undoLstm(layer, activations, gradients);
    else {
      const own = addressOf(weightGradient.from(layer.firstWeight));
      undoActivation(layer, activations, gradients);
      if (layer.skipping == Skipping.none || layer.outputCount < FEWEST_SPARSE_OUTPUTS)
        addDenseWeightGradient(layer, own, activations, gradients);
      else addSparseWeightGradient(layer, own, activations, gradients, addressOf(gradients) + network.scratch);
      addInputGradient(layer, addressOf(weights.from(layer.firstWeight)), gradients);
    }
  }
}

function undoActivation(layer: Layer, activations: Activations, gradients: Activations): void {
  const activation = layer.activation;
  if (activation == Activation.linear) return;
  const end = layer.output + usize(layer.outputCount) * ROW_BYTES;
  let at = layer.output;
  do {
    const output = v128.load(addressOf(activations) + at);
    let grad = v128.load(addressOf(gradients) + at);
    if (activation == Activation.tanh) grad = f32x4.mul(grad, tanhSlope(output));
    else if (activation == Activation.relu) grad = v128.and(grad, f32x4.gt(output, all(0)));
    else grad = v128.and(grad, f32x4.lt(f32x4.abs(output), all(LOGIT_LIMIT)));
    v128.store(addressOf(gradients) + at, grad);
    at += 16;
  } while (at != end);
}
