// A spiking network, as data. The host lays all of it out.

import { Records, Values } from "../support/arrays";

/** Voltages are in mV. A neuron is only brought up to date when something happens to it. */
@unmanaged
export class Neuron {
  /** Measured from rest. */
  voltage: f64;
  g: f64;
  /** The step through which those two have been integrated. */
  since: i32;
  /** The first step on which it is open again. */
  opensAt: i32;
  /** One for each of its edges; address 0 if all are 1. */
  multipliers: Values<f64>;
  /** In steps. */
  refractory: u16;
  ablated: bool;
  silenced: bool;
}

/** What some number of steps without input do. */
@unmanaged
export class Decay {
  ofVoltage: f64;
  ofG: f64;
  /** The voltage that each mV of g leaves behind. */
  coupling: f64;
}

@unmanaged
export class Network {
  neuronCount: i32;
  neurons: Records<Neuron>;
  /** A neuron's edges run from its entry up to the next one's. */
  firstEdges: Values<i32>;
  targets: Values<i32>;
  /** Sign × count. */
  synapses: Values<i32>;

  threshold: f64;
  reset: f64;
  synapse: f64;
  kick: f64;
  /** By steps. The last is all zeros, and stands for any longer time. */
  decays: Records<Decay>;
  longestDecay: i32;
  /** The greatest `coupling`. */
  peakCoupling: f64;
  /** For the simple model: dt / τ, and the voltage at rest. */
  leak: f64;
  rest: f64;

  /** The next to be played. */
  step: i32;
  /** Whether each neuron could reach the threshold with no more input, and whether each group of 64 may have any such. */
  watched: Values<bool>;
  watchedGroups: Values<bool>;
  /** In steps. The spikes of step t are volley t modulo (delay + 1), which has room for every neuron. */
  delay: i32;
  volleys: Values<i32>;
  volleySizes: Values<i32>;

  /** With the neuron and the step, this decides each drawn kick. */
  seed: u32;
  trial: u32;
  /** What the host has taken off `step` to keep it in 32 bits. Draws count these too. */
  earlierSteps: f64;
  driven: Values<i32>;
  /** Of a kick in each step. */
  chances: Values<f64>;
  drivenCount: i32;
  /** Listed kicks, by step. In the simple model they are stimuli, and have currents. */
  kickSteps: Values<i32>;
  kickNeurons: Values<i32>;
  kickCurrents: Values<f64>;
  kickCount: i32;
  nextKick: i32;

  /** Each neuron's spikes so far. */
  counts: Values<i32>;
  logSteps: Values<i32>;
  logNeurons: Values<i32>;
  logCapacity: i32;
  logCount: i32;

  @inline volley(step: i32): Values<i32> {
    return this.volleys.from((step % (this.delay + 1)) * this.neuronCount);
  }

  @inline volleySize(step: i32): i32 {
    return this.volleySizes.get(step % (this.delay + 1));
  }

  @inline beginVolley(): void {
    this.volleySizes.set(this.step % (this.delay + 1), 0);
  }

  noteSpike(index: i32): void {
    const size = this.volleySize(this.step);
    this.volley(this.step).set(size, index);
    this.volleySizes.set(this.step % (this.delay + 1), size + 1);
    this.counts.set(index, this.counts.get(index) + 1);
    this.logSteps.set(this.logCount, this.step);
    this.logNeurons.set(this.logCount++, index);
  }

  /** Whether the log could take a step on which every neuron spiked. */
  @inline get hasRoom(): bool {
    return this.logCount + this.neuronCount <= this.logCapacity;
  }

  @inline get isKickDue(): bool {
    return this.nextKick < this.kickCount && this.kickSteps.get(this.nextKick) == this.step;
  }
}
