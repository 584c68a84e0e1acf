// Stepping for sparse activity. Between inputs a neuron follows a closed form, so any number of steps cost the same
// as one. Only the few that could reach the threshold unaided are watched from step to step.

import { addressOf } from "../support/arrays";
import { both, most } from "../support/numbers";
import { Network, Neuron, weightOf } from "./network";
import { catchUp, fire, integrate } from "./neuron";

/**
 * The voltage can rise no higher than this, unless it is higher now. Its peak is convex in the voltage and g: it is
 * g × `peakCoupling` from rest, and g from a voltage of g. This is the line between the two.
 * @inline
 */
function ceilingOf(voltage: f64, g: f64, peakCoupling: f64): f64 {
  const above = most(voltage, 0);
  return above + (g - above) * peakCoupling;
}

/** False only if it cannot. @inline */
export function couldFire(network: Network, neuron: Neuron): bool {
  const voltage = neuron.voltage;
  return most(most(voltage, 0), ceilingOf(voltage, neuron.g, network.peakCoupling)) >= network.threshold;
}

/** @inline */
function watch(network: Network, index: i32, neuron: Neuron): void {
  neuron.needsWatch = false;
  network.watched.set(network.watchedCount++, index);
}

/** Which neurons are stepped follows from their state, so a checkpoint need not hold it. */
export function watchAll(network: Network): void {
  network.watchedCount = 0;
  for (let index = 0; index < network.neuronCount; index++) watchAnew(network, index, network.neurons.at(index));
}

/** For a neuron that is not in the list. Whether it could fire is too hard to predict for a branch. @inline */
export function watchAnew(network: Network, index: i32, neuron: Neuron): void {
  const could = couldFire(network, neuron);
  neuron.needsWatch = both(!could, !neuron.ablated);
  network.watched.set(network.watchedCount, index);
  network.watchedCount += i32(both(could, !neuron.ablated));
}

/** @inline */
export function integrateWatched(network: Network): void {
  const step = network.step;
  const watched = network.watched;
  const count = network.watchedCount;
  let kept = 0;
  for (let at = 0; at < count; at++) {
    const index = watched.get(at);
    const neuron = network.neurons.at(index);
    let stays = couldFire(network, neuron);
    if (both(stays, step >= neuron.opensAt)) {
      catchUp(network, neuron, step);
      if (neuron.voltage > network.threshold) {
        fire(network, index, neuron);
        stays = couldFire(network, neuron);
      }
    }
    neuron.needsWatch = !stays;
    watched.set(kept, index);
    kept += i32(stays);
  }
  network.watchedCount = kept;
}

/** Input to a closed neuron is lost. */
export function sendLazily(network: Network, source: i32): void {
  const multipliers = network.multipliers.get(source);
  // Each call is compiled on its own, so the usual one looks for no multiplier.
  if (addressOf(multipliers) == 0) sendAlong(network, source, false);
  else sendAlong(network, source, true);
}

/** @inline */
function sendAlong(network: Network, source: i32, isScaled: bool): void {
  const step = network.step;
  const neurons = network.neurons;
  const decays = network.decays;
  const longestDecay = network.longestDecay;
  const peakCoupling = network.peakCoupling;
  const threshold = network.threshold;
  const synapse = network.synapse;
  const targets = network.targets;
  const synapses = network.synapses;
  const first = network.firstEdges.get(source);
  const end = network.firstEdges.get(source + 1);
  const multipliers = network.multipliers.get(source);
  for (let edge = first; edge < end; edge++) {
    const index = targets.get(edge);
    const target = neurons.at(index);
    if (step < target.opensAt) continue;
    const weight = weightOf(synapses.get(edge), synapse, isScaled, multipliers.from(edge - first));
    integrate(target, decays.at(min(step - target.since, longestDecay)), step, weight);
    // One whose voltage alone is high enough is watched already.
    if (both(ceilingOf(target.voltage, target.g, peakCoupling) >= threshold, target.needsWatch))
      watch(network, index, target);
  }
}

/** @inline */
export function kickLazily(network: Network, index: i32): void {
  const neuron = network.neurons.at(index);
  if (network.step < neuron.opensAt) return;
  catchUp(network, neuron, network.step);
  neuron.voltage += network.kick;
  if (neuron.needsWatch) watch(network, index, neuron);
}
