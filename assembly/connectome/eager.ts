// Stepping for dense activity: every neuron on every step, with SIMD.
//
// The voltages and the gs lie in two plain lists for the while, so a spike touches only 8 bytes of each target. A closed
// neuron's voltage is NaN there, which never passes the threshold, and whatever it is sent is overwritten when it opens.

import { addressOf } from "../support/arrays";
import { watchAnew } from "./lazy";
import { Network, Neuron, weightOf } from "./network";
import { catchUp, fire } from "./neuron";

/** The lists are padded to whole blocks of this many. */
const BLOCK = 8;
const FADED_MV = 1e-200;

export function beginEagerly(network: Network): void {
  if (network.isInLists) return;
  network.isInLists = true;
  const count = network.neuronCount;
  const step = network.step;
  network.closedCount = 0;
  for (let index = 0; index < count; index++) {
    const neuron = network.neurons.at(index);
    if (step < neuron.opensAt) close(network, index, neuron);
    else {
      if (neuron.since < step - 1) catchUp(network, neuron, step - 1);
      open(network, index, neuron);
    }
  }
  for (let index = count; index % BLOCK != 0; index++) network.voltages.set(index, NaN);
}

/** Brings the neurons' records up to date. Doing so at any time changes no later bit. */
export function endEagerly(network: Network): void {
  if (!network.isInLists) return;
  network.isInLists = false;
  const last = network.step - 1;
  network.watchedCount = 0;
  for (let index = 0; index < network.neuronCount; index++) {
    const neuron = network.neurons.at(index);
    if (last >= neuron.opensAt) {
      neuron.voltage = network.voltages.get(index);
      neuron.g = network.gs.get(index);
      neuron.since = last;
    }
    watchAnew(network, index, neuron);
  }
}

/** Subnormal numbers are slow, and a decay rounds the least of them back to itself. */
export function dropFaded(network: Network): void {
  for (let index = 0; index < network.neuronCount; index++) {
    if (abs(network.voltages.get(index)) < FADED_MV) network.voltages.set(index, 0);
    if (abs(network.gs.get(index)) < FADED_MV) network.gs.set(index, 0);
  }
}

/** @inline */
function open(network: Network, index: i32, neuron: Neuron): void {
  network.voltages.set(index, neuron.voltage);
  network.gs.set(index, neuron.g);
}

/** @inline */
function close(network: Network, index: i32, neuron: Neuron): void {
  network.voltages.set(index, NaN);
  const entry = network.closed.at(network.closedCount++);
  entry.neuron = index;
  entry.opensAt = neuron.opensAt;
}

function openThoseDue(network: Network): void {
  const closed = network.closed;
  const step = network.step;
  const count = network.closedCount;
  let kept = 0;
  for (let at = 0; at < count; at++) {
    const entry = closed.at(at);
    if (entry.opensAt <= step) open(network, entry.neuron, network.neurons.at(entry.neuron));
    else store<u64>(addressOf(closed.at(kept++)), load<u64>(addressOf(entry)));
  }
  network.closedCount = kept;
}

/** `integrate`, for two neurons and one step. Gives their voltages. @inline */
function integratePair(voltages: usize, gs: usize, ofVoltage: v128, ofG: v128, coupling: v128): v128 {
  const g = v128.load(gs);
  const voltage = f64x2.add(f64x2.mul(v128.load(voltages), ofVoltage), f64x2.mul(g, coupling));
  v128.store(voltages, voltage);
  v128.store(gs, f64x2.mul(g, ofG));
  return voltage;
}

export function integrateAll(network: Network): void {
  openThoseDue(network);
  const decay = network.decays.at(1);
  const ofVoltage = f64x2.splat(decay.ofVoltage);
  const ofG = f64x2.splat(decay.ofG);
  const coupling = f64x2.splat(decay.coupling);
  const threshold = f64x2.splat(network.threshold);
  const count = network.neuronCount;
  // Nothing is watched for the while, so that list is free to hold the blocks in which some voltage is high.
  const high = network.watched;
  let highCount = 0;
  let voltages = addressOf(network.voltages);
  let gs = addressOf(network.gs);
  for (let first = 0; first < count; first += BLOCK) {
    const a = f64x2.gt(integratePair(voltages, gs, ofVoltage, ofG, coupling), threshold);
    const b = f64x2.gt(integratePair(voltages + 16, gs + 16, ofVoltage, ofG, coupling), threshold);
    const c = f64x2.gt(integratePair(voltages + 32, gs + 32, ofVoltage, ofG, coupling), threshold);
    const d = f64x2.gt(integratePair(voltages + 48, gs + 48, ofVoltage, ofG, coupling), threshold);
    high.set(highCount, first);
    highCount += i32(v128.any_true(v128.or(v128.or(a, b), v128.or(c, d))));
    voltages += BLOCK * 8;
    gs += BLOCK * 8;
  }
  for (let at = 0; at < highCount; at++) fireIn(network, high.get(at));
}

/** @inline */
function fireIn(network: Network, first: i32): void {
  let above = 0;
  for (let at = 0; at < BLOCK; at++) above |= i32(network.voltages.get(first + at) > network.threshold) << at;
  for (; above != 0; above &= above - 1) {
    const index = first + ctz(above);
    const neuron = network.neurons.at(index);
    if (neuron.ablated) continue;
    fire(network, index, neuron);
    close(network, index, neuron);
  }
}

/** @inline */
export function sendEagerly(network: Network, source: i32, isScaled: bool): void {
  const gs = network.gs;
  const synapse = f64x2.splat(network.synapse);
  const targets = network.targets;
  const synapses = network.synapses;
  const first = network.firstEdges.get(source);
  const end = network.firstEdges.get(source + 1);
  const multipliers = network.multipliers.get(source);
  for (let edge = first; edge < end; edge++) {
    const target = targets.get(edge);
    const weight = weightOf(synapses.from(edge), synapse, isScaled, multipliers.from(edge - first));
    gs.set(target, gs.get(target) + f64x2.extract_lane(weight, 0));
  }
}

/** @inline */
export function kickEagerly(network: Network, index: i32, millivolts: f64): void {
  network.voltages.set(index, network.voltages.get(index) + millivolts);
}
