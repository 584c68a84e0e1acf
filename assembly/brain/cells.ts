// The cells of a GRU and an LSTM, with PyTorch's equations and order of gates.
// Each gate's value replaces its sum over the inputs, where the way back finds it.

import { all, flushed } from "../support/vectors";
import { Activations, exp, LaneCount, Lanes, oneMinus, plus, tanh, tanhSlope } from "./activations";
import { Layer } from "./layer";

/** @inline */
function sigmoid(values: v128): v128 {
  return f32x4.div(all(1), f32x4.add(all(1), exp(f32x4.neg(values))));
}

/** From its output. @inline */
function sigmoidSlope(output: v128): v128 {
  return f32x4.mul(output, oneMinus(output));
}

/** @inline */
function sumOf(cell: Layer, lanes: Lanes, gate: i32): v128 {
  return f32x4.add(lanes.get(cell.fromInputs, gate), lanes.get(cell.fromState, gate));
}

/** @inline */
function keep(cell: Layer, lanes: Lanes, gate: i32, value: v128): v128 {
  lanes.set(cell.fromInputs, gate, value);
  return value;
}

/** Both of a gate's sums have this gradient. Saturated gates give subnormal ones, which are slow. @inline */
function passBack(cell: Layer, gradients: Lanes, gate: i32, gradient: v128): void {
  const kept = flushed(gradient);
  gradients.set(cell.fromInputs, gate, kept);
  gradients.set(cell.fromState, gate, kept);
}

export function runGru(cell: Layer, activations: Activations, count: i32): void {
  const units = cell.outputCount;
  for (let unit = 0; unit < units; unit++) {
    const third = 2 * units + unit;
    for (let lane = 0; lane < count; lane += 4) {
      const lanes = activations.lanesFrom(lane);
      keep(cell, lanes, unit, sigmoid(sumOf(cell, lanes, unit)));
      keep(cell, lanes, units + unit, sigmoid(sumOf(cell, lanes, units + unit)));
    }
    for (let lane = 0; lane < count; lane += 4) {
      const lanes = activations.lanesFrom(lane);
      const reset = lanes.get(cell.fromInputs, unit);
      const update = lanes.get(cell.fromInputs, units + unit);
      const sum = plus(lanes.get(cell.fromInputs, third), reset, lanes.get(cell.fromState, third));
      const fresh = keep(cell, lanes, third, tanh(sum));
      lanes.set(cell.output, unit, flushed(plus(fresh, update, f32x4.sub(lanes.get(cell.state, unit), fresh))));
    }
  }
}

export function undoGru(cell: Layer, activations: Activations, gradients: Activations): void {
  const units = cell.outputCount;
  for (let unit = 0; unit < units; unit++) {
    const third = 2 * units + unit;
    for (let lane = 0; lane < LaneCount.lanes; lane += 4) {
      const lanes = activations.lanesFrom(lane);
      const grad = gradients.lanesFrom(lane);
      const reset = lanes.get(cell.fromInputs, unit);
      const update = lanes.get(cell.fromInputs, units + unit);
      const fresh = lanes.get(cell.fromInputs, third);
      const ofOutput = grad.get(cell.output, unit);
      const ofFresh = flushed(f32x4.mul(f32x4.mul(ofOutput, oneMinus(update)), tanhSlope(fresh)));
      const ofUpdate = f32x4.mul(ofOutput, f32x4.sub(lanes.get(cell.state, unit), fresh));
      passBack(cell, grad, unit, f32x4.mul(f32x4.mul(ofFresh, lanes.get(cell.fromState, third)), sigmoidSlope(reset)));
      passBack(cell, grad, units + unit, f32x4.mul(ofUpdate, sigmoidSlope(update)));
      grad.set(cell.fromInputs, third, ofFresh);
      grad.set(cell.fromState, third, f32x4.mul(ofFresh, reset));
      grad.add(cell.state, unit, f32x4.mul(ofOutput, update));
    }
  }
}

export function runLstm(cell: Layer, activations: Activations, count: i32): void {
  const units = cell.outputCount;
  for (let unit = 0; unit < units; unit++) {
    for (let lane = 0; lane < count; lane += 4) {
      const lanes = activations.lanesFrom(lane);
      const input = keep(cell, lanes, unit, sigmoid(sumOf(cell, lanes, unit)));
      const forget = keep(cell, lanes, units + unit, sigmoid(sumOf(cell, lanes, units + unit)));
      const fresh = keep(cell, lanes, 2 * units + unit, tanh(sumOf(cell, lanes, 2 * units + unit)));
      const content = plus(f32x4.mul(input, fresh), forget, lanes.get(cell.state, units + unit));
      lanes.set(cell.output, units + unit, flushed(content));
    }
    for (let lane = 0; lane < count; lane += 4) {
      const lanes = activations.lanesFrom(lane);
      const output = keep(cell, lanes, 3 * units + unit, sigmoid(sumOf(cell, lanes, 3 * units + unit)));
      lanes.set(cell.output, unit, f32x4.mul(output, tanh(lanes.get(cell.output, units + unit))));
    }
  }
}

export function undoLstm(cell: Layer, activations: Activations, gradients: Activations): void {
  const units = cell.outputCount;
  for (let unit = 0; unit < units; unit++) {
    for (let lane = 0; lane < LaneCount.lanes; lane += 4) {
      const lanes = activations.lanesFrom(lane);
      const grad = gradients.lanesFrom(lane);
      const input = lanes.get(cell.fromInputs, unit);
      const forget = lanes.get(cell.fromInputs, units + unit);
      const fresh = lanes.get(cell.fromInputs, 2 * units + unit);
      const output = lanes.get(cell.fromInputs, 3 * units + unit);
      const shown = tanh(lanes.get(cell.output, units + unit));
      const ofOutput = grad.get(cell.output, unit);
      const ofContent = plus(grad.get(cell.output, units + unit), f32x4.mul(ofOutput, output), tanhSlope(shown));
      const ofForget = f32x4.mul(ofContent, lanes.get(cell.state, units + unit));
      passBack(cell, grad, unit, f32x4.mul(f32x4.mul(ofContent, fresh), sigmoidSlope(input)));
      passBack(cell, grad, units + unit, f32x4.mul(ofForget, sigmoidSlope(forget)));
      passBack(cell, grad, 2 * units + unit, f32x4.mul(f32x4.mul(ofContent, input), tanhSlope(fresh)));
      passBack(cell, grad, 3 * units + unit, f32x4.mul(f32x4.mul(ofOutput, shown), sigmoidSlope(output)));
      grad.add(cell.state, units + unit, f32x4.mul(ofContent, forget));
    }
  }
}
