// The leaky integrate-and-fire neuron of Shiu et al., for both ways of stepping it.

import { addressOf } from "../support/arrays";
import { Decay, Network, Neuron } from "./network";

/**
 * Integrates an open neuron through `step`, and then adds the first lane of `input` to its g.
 * Gives its voltage and g. @inline
 */
export function integrate(neuron: Neuron, decay: Decay, step: i32, input: v128): v128 {
  const before = v128.load(addressOf(neuron));
  const gained = f64x2.mul(f64x2.splat(neuron.g), f64x2.splat(decay.coupling));
  const after = f64x2.add(f64x2.mul(before, v128.load(addressOf(decay))), v128.shuffle<f64>(gained, input, 0, 2));
  v128.store(addressOf(neuron), after);
  neuron.since = step;
  return after;
}

/** @inline */
export function catchUp(network: Network, neuron: Neuron, step: i32): v128 {
  return integrate(neuron, network.decays.at(min(step - neuron.since, network.longestDecay)), step, f64x2.splat(0));
}

/** It is closed for the rest of this step, so it may as well be reset now. @inline */
export function fire(network: Network, index: i32, neuron: Neuron): void {
  network.noteSpike(index);
  neuron.voltage = network.reset;
  neuron.g = 0;
  neuron.opensAt = network.step + max(1, i32(neuron.refractory));
  neuron.since = neuron.opensAt - 1;
}
