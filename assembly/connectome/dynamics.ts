// The leaky integrate-and-fire neurons of Shiu et al.
//
// Between inputs a neuron follows a closed form, so any number of steps cost the same as one. Only
// the few that could reach the threshold unaided are watched from step to step.

import { addressOf, Values } from "../support/arrays";
import { both, least, most } from "../support/numbers";
import { Network, Neuron } from "./network";

/** Plays steps up to, but not including, `end`, or until the log is full. */
export function advance(network: Network, end: i32): void {
  for (; network.step < end && network.hasRoom; network.step++) {
    integrateAndFire(network);
    deliver(network);
    kick(network);
  }
}

/** Integrates an open neuron through `step`, and then adds to its g. @inline */
function catchUp(network: Network, neuron: Neuron, step: i32, input: f64 = 0): void {
  const decay = network.decays.at(min(step - neuron.since, network.longestDecay));
  const g = neuron.g;
  neuron.voltage = neuron.voltage * decay.ofVoltage + g * decay.coupling;
  neuron.g = g * decay.ofG + input;
  neuron.since = step;
}

/** False only if it cannot. Its voltage gains at most the peak of g's effect, and never rises past g. @inline */
function couldFire(network: Network, neuron: Neuron): bool {
  const voltage = most(neuron.voltage, 0);
  const g = most(neuron.g, 0);
  const ceiling = least(voltage + g * network.peakCoupling, most(voltage, g));
  return both(ceiling >= network.threshold, !neuron.ablated);
}

/** This is too hard to predict for a branch, so a neuron that is not watched marks a spare flag before the groups'. @inline */
function watch(network: Network, index: i32, neuron: Neuron): void {
  const could = couldFire(network, neuron);
  network.watched.set(index, could);
  network.watchedGroups.set((index >> 6) | (i32(could) - 1), true);
}

/** A bit for each of 64 flags. @inline */
function bitsOf(flags: Values<bool>): u64 {
  const low = sixteenBits(flags, 0) | (sixteenBits(flags, 16) << 16);
  return low | (sixteenBits(flags, 32) << 32) | (sixteenBits(flags, 48) << 48);
}

/** @inline */
function sixteenBits(flags: Values<bool>, first: usize): u64 {
  return u64(u32(i8x16.bitmask(i16x8.shl(v128.load(addressOf(flags) + first), 7))));
}

function integrateAndFire(network: Network): void {
  const step = network.step;
  const watched = network.watched;
  network.beginVolley();
  for (let first = 0; first << 6 < network.neuronCount; first += 64) {
    for (let groups = bitsOf(network.watchedGroups.from(first)); groups != 0; groups &= groups - 1) {
      const group = first + i32(ctz(groups));
      let members = bitsOf(watched.from(group << 6));
      network.watchedGroups.set(group, members != 0);
      for (; members != 0; members &= members - 1) {
        const index = (group << 6) + i32(ctz(members));
        const neuron = network.neurons.at(index);
        if (step < neuron.opensAt) continue;
        catchUp(network, neuron, step);
        if (neuron.voltage > network.threshold) fire(network, index, neuron);
        watched.set(index, couldFire(network, neuron));
      }
    }
  }
}

/** It is closed for the rest of this step, so it may as well be reset now. @inline */
function fire(network: Network, index: i32, neuron: Neuron): void {
  network.noteSpike(index);
  neuron.voltage = network.reset;
  neuron.g = 0;
  neuron.opensAt = network.step + max(1, i32(neuron.refractory));
  neuron.since = neuron.opensAt - 1;
}

function deliver(network: Network): void {
  const sent = network.step - network.delay;
  const arriving = sent >= 0 ? network.volleySize(sent) : 0;
  const volley = network.volley(max(0, sent));
  for (let at = 0; at < arriving; at++) if (!network.neurons.at(volley.get(at)).silenced) send(network, volley.get(at));
}

/** Input to a closed neuron is lost. */
function send(network: Network, source: i32): void {
  const step = network.step;
  const neurons = network.neurons;
  const multipliers = neurons.at(source).multipliers;
  const first = network.firstEdges.get(source);
  const count = network.firstEdges.get(source + 1) - first;
  const targets = network.targets.from(first);
  const synapses = network.synapses.from(first);
  const synapse = network.synapse;
  for (let edge = 0; edge < count; edge++) {
    const index = targets.get(edge);
    const target = neurons.at(index);
    if (step < target.opensAt) continue;
    let weight = f64(synapses.get(edge)) * synapse;
    if (addressOf(multipliers) != 0) weight *= multipliers.get(edge);
    catchUp(network, target, step, weight);
    watch(network, index, target);
  }
}

function kick(network: Network): void {
  const key = scramble(
    scramble((u64(network.seed) << 32) | network.trial) + u64(network.earlierSteps) + u64(network.step),
  );
  for (let at = 0; at < network.drivenCount; at++) {
    const chance = network.chances.get(at);
    if (chance == 0) continue;
    const index = network.driven.get(at);
    const draw = scramble(key + u64(index) * GOLDEN_GAP);
    if (f64(i64(draw >> 11)) < chance * 9007199254740992.0) kickNeuron(network, index);
  }
  while (network.isKickDue) kickNeuron(network, network.kickNeurons.get(network.nextKick++));
}

function kickNeuron(network: Network, index: i32): void {
  const neuron = network.neurons.at(index);
  if (network.step < neuron.opensAt) return;
  catchUp(network, neuron, network.step);
  neuron.voltage += network.kick;
  watch(network, index, neuron);
}

const GOLDEN_GAP: u64 = 0x9e3779b97f4a7c15;

/** SplitMix64's output function. Draws are hashes, so paired runs share them whatever else differs. @inline */
function scramble(value: u64): u64 {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

/** Back to step 0, with nothing under way. */
export function rest(network: Network): void {
  network.step = network.nextKick = 0;
  network.earlierSteps = 0;
  memory.fill(addressOf(network.volleySizes), 0, usize(network.delay + 1) * 4);
  for (let index = 0; index < network.neuronCount; index++) {
    const neuron = network.neurons.at(index);
    neuron.voltage = neuron.g = 0;
    neuron.since = -1;
    neuron.opensAt = 0;
  }
  watchAll(network);
}

/** Which neurons are watched follows from their state, so a checkpoint need not hold it. */
export function watchAll(network: Network): void {
  for (let index = 0; index < network.neuronCount; index++) watch(network, index, network.neurons.at(index));
}

/** Every neuron's voltage and g after the last step played. It changes nothing. */
export function readVoltages(network: Network, voltages: Values<f64>, gs: Values<f64>): void {
  for (let index = 0; index < network.neuronCount; index++) {
    const neuron = network.neurons.at(index);
    const decay = network.decays.at(min(max(0, network.step - 1 - neuron.since), network.longestDecay));
    voltages.set(index, neuron.voltage * decay.ofVoltage + neuron.g * decay.coupling);
    gs.set(index, neuron.g * decay.ofG);
  }
}
