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
function ceilingOf(state: v128, peakCoupling: f64): f64 {
  const above = f64x2.extract_lane(f64x2.pmax(f64x2.splat(0), state), 0);
  return above + (f64x2.extract_lane(state, 1) - above) * peakCoupling;
}

/** False only if it cannot. @inline */
export function couldFire(network: Network, neuron: Neuron): bool {
  const ceiling = ceilingOf(v128.load(addressOf(neuron)), network.peakCoupling);
  return most(most(neuron.voltage, 0), ceiling) >= network.threshold;
}

/** @inline */
function watch(network: Network, index: i32, neuron: Neuron): void {
  neuron.needsWatch = 0;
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
  neuron.needsWatch = u8(both(!could, !neuron.ablated));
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
      if (f64x2.extract_lane(catchUp(network, neuron, step), 0) > network.threshold) {
        fire(network, index, neuron);
        stays = couldFire(network, neuron);
      }
    }
    neuron.needsWatch = u8(!stays);
    watched.set(kept, index);
    kept += i32(stays);
  }
  network.watchedCount = kept;
}

/** Input to a closed neuron is lost. @inline */
export function sendLazily(network: Network, source: i32, isScaled: bool): void {
  const step = network.step;
  const neurons = network.neurons;
  const decays = network.decays;
  const longestDecay = network.longestDecay;
  const peakCoupling = network.peakCoupling;
  const threshold = network.threshold;
  const synapse = f64x2.splat(network.synapse);
  const first = network.firstEdges.get(source);
  const end = addressOf(network.targets.from(network.firstEdges.get(source + 1)));
  let targets = network.targets.from(first);
  let synapses = network.synapses.from(first);
  let multipliers = network.multipliers.get(source);
  for (; addressOf(targets) < end; targets = targets.from(1)) {
    const target = neurons.at(targets.get(0));
    if (step >= target.opensAt) {
      const weight = weightOf(synapses, synapse, isScaled, multipliers);
      const state = integrate(target, decays.at(min(step - target.since, longestDecay)), step, weight);
      // One whose voltage alone is high enough is watched already.
      if (i32(ceilingOf(state, peakCoupling) >= threshold) & target.needsWatch) watch(network, targets.get(0), target);
    }
    synapses = synapses.from(1);
    multipliers = multipliers.from(1);
  }
}

/** @inline */
export function kickLazily(network: Network, index: i32, millivolts: f64): void {
  const neuron = network.neurons.at(index);
  if (network.step < neuron.opensAt) return;
  const state = catchUp(network, neuron, network.step);
  v128.store(addressOf(neuron), f64x2.add(state, f64x2(millivolts, 0)));
  if (neuron.needsWatch) watch(network, index, neuron);
}
