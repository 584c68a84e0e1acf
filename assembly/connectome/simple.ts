// FlyBrain's simple model: one leaky voltage, and input that lasts a single step.
// Here a neuron's `voltage` is not measured from rest, and `g` is this step's input.

import { Network, weightOf } from "./network";

/** Needs a delay of 1. */
export function advanceSimply(network: Network, end: i32): void {
  for (; network.step < end && network.hasRoom; network.step++) {
    const step = network.step;
    network.beginVolley();
    for (let at = 0; at < network.arrivingCount; at++) send(network, network.arriving.get(at));
    for (; network.isKickDue; network.nextKick++)
      network.neurons.at(network.kickNeurons.get(network.nextKick)).g += network.kickCurrents.get(network.nextKick);

    for (let index = 0; index < network.neuronCount; index++) {
      const neuron = network.neurons.at(index);
      neuron.voltage += (network.rest - neuron.voltage + neuron.g) * network.leak;
      neuron.g = 0;
      neuron.since = step;
      if (neuron.voltage < network.threshold || neuron.ablated) continue;
      neuron.voltage = network.reset;
      network.noteSpike(index);
    }
    network.endVolley();
  }
}

function send(network: Network, source: i32): void {
  const sender = network.neurons.at(source);
  const first = network.firstEdges.get(source);
  const end = sender.silenced ? first : network.firstEdges.get(source + 1);
  const multipliers = network.multipliers.get(source);
  const synapse = f64x2.splat(network.synapse);
  const isScaled = network.isScaled(source);
  for (let edge = first; edge < end; edge++) {
    const weight = weightOf(network.synapses.from(edge), synapse, isScaled, multipliers.from(edge - first));
    network.neurons.at(network.targets.get(edge)).g += f64x2.extract_lane(weight, 0);
  }
}
