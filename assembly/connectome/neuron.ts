// The leaky integrate-and-fire neuron of Shiu et al., for both ways of stepping it.

import { Decay, Network, Neuron } from "./network";

/** Integrates a neuron through `step`, by the decay for the steps since it last was. @inline */
export function integrate(neuron: Neuron, decay: Decay, step: i32, input: f64 = 0): void {
  const g = neuron.g;
  neuron.voltage = neuron.voltage * decay.ofVoltage + g * decay.coupling;
  neuron.g = g * decay.ofG + input;
  neuron.since = step;
}

/** For a neuron that is open. @inline */
export function catchUp(network: Network, neuron: Neuron, step: i32): void {
  integrate(neuron, network.decays.at(min(step - neuron.since, network.longestDecay)), step);
}

/** It is closed for the rest of this step, so it may as well be reset now. @inline */
export function fire(network: Network, index: i32, neuron: Neuron): void {
  network.noteSpike(index);
  neuron.voltage = network.reset;
  neuron.g = 0;
  neuron.opensAt = network.step + max(1, i32(neuron.refractory));
  neuron.since = neuron.opensAt - 1;
}
