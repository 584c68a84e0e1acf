// FlyBrain's simple model: one leaky voltage, and input that lasts a single step.
// Here a neuron's `voltage` is not measured from rest, and `g` is this step's input.

import { addressOf } from "../support/arrays";
import { Network } from "./network";

/** Needs a delay of 1. */
export function advanceSimply(network: Network, end: i32): void {
  for (; network.step < end && network.hasRoom; network.step++) {
    const step = network.step;
    const arriving = step > 0 ? network.volleySize(step - 1) : 0;
    for (let at = 0; at < arriving; at++) send(network, network.volley(step - 1).get(at));
    for (; network.isKickDue; network.nextKick++)
      network.neurons.at(network.kickNeurons.get(network.nextKick)).g += network.kickCurrents.get(network.nextKick);

    network.beginVolley();
    for (let index = 0; index < network.neuronCount; index++) {
      const neuron = network.neurons.at(index);
      neuron.voltage += (network.rest - neuron.voltage + neuron.g) * network.leak;
      neuron.g = 0;
      neuron.since = step;
      if (neuron.voltage < network.threshold || neuron.ablated) continue;
      neuron.voltage = network.reset;
      network.noteSpike(index);
    }
  }
}

function send(network: Network, source: i32): void {
  const sender = network.neurons.at(source);
  const first = network.firstEdges.get(source);
  const end = sender.silenced ? first : network.firstEdges.get(source + 1);
  for (let edge = first; edge < end; edge++) {
    const multiplier = addressOf(sender.multipliers) == 0 ? 1.0 : sender.multipliers.get(edge - first);
    network.neurons.at(network.targets.get(edge)).g += f64(network.synapses.get(edge)) * network.synapse * multiplier;
  }
}
