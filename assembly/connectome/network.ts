// A spiking network, as data. The host lays all of it out.

import { addressOf, Records, Values } from "../support/arrays";

/** Voltages are in mV. A neuron is only brought up to date when something happens to it. */
@unmanaged
export class Neuron {
  /** Measured from rest. It and g are loaded as one vector, as are their two decays. */
  voltage: f64;
  g: f64;
  /** The step through which those two have been integrated. */
  since: i32;
  /** The first step on which it is open again. */
  opensAt: i32;
  /** In steps. */
  refractory: u16;
  ablated: bool;
  silenced: bool;
  /** 1 if it must join the watched once it could fire: it is neither among them, nor ablated. */
  needsWatch: u8;
}

@unmanaged
export class ClosedNeuron {
  neuron: i32;
  opensAt: i32;
}

/** What decides a driven neuron's kick on each step. */
@unmanaged
export class Draw {
  /** Added to the step's key. */
  offset: u64;
  /** The chance, times 2⁵³. */
  limit: u64;
  /** No hash that is above this before its last round kicks. */
  highestMixed: u64;
  neuron: i32;
}

/** Of the edge at the head of two lists, in mV and in both lanes. The multiplier is read only if it has one. @inline */
export function weightOf(synapses: Values<i32>, synapse: v128, isScaled: bool, multipliers: Values<f64>): v128 {
  const weight = f64x2.mul(f64x2.convert_low_i32x4_s(v128.load32_splat(addressOf(synapses))), synapse);
  if (isScaled) return f64x2.mul(weight, f64x2.splat(multipliers.get(0)));
  return weight;
}

/** What some number of steps without input do. */
@unmanaged
export class Decay {
  ofVoltage: f64;
  ofG: f64;
  /** The voltage that each mV of g leaves behind. */
  coupling: f64;
}

/** Shell's sort. The standard library's allocates. */
function sort(values: Values<i32>, count: i32): void {
  let gap = 1;
  while (gap < count / 3) gap = 3 * gap + 1;
  for (; gap > 0; gap /= 3)
    for (let next = gap; next < count; next++) {
      const value = values.get(next);
      let at = next;
      for (; at >= gap && values.get(at - gap) > value; at -= gap) values.set(at, values.get(at - gap));
      values.set(at, value);
    }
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
  /** For each neuron, one for each of its edges; address 0 if all are 1. */
  multipliers: Values<Values<f64>>;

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
  /** In any order, every neuron that could reach the threshold with no more input, and perhaps others. */
  watched: Values<i32>;
  watchedCount: i32;
  isEager: bool;
  /** Whether the open neurons' state is in these two lists, and not in their records. */
  isInLists: bool;
  voltages: Values<f64>;
  gs: Values<f64>;
  closed: Records<ClosedNeuron>;
  closedCount: i32;
  /** Never read. It keeps the compiler from dropping the loads that fill the cache. */
  fetched: i32;
  /** In steps. The spikes of step t are volley t modulo (delay + 1), which has room for every neuron. */
  delay: i32;
  volleys: Values<i32>;
  volleySizes: Values<i32>;
  /** This step's volley, and its spikes so far. */
  slot: i32;
  spikeCount: i32;

  /** With the neuron and the step, this decides each drawn kick. */
  seed: u32;
  trial: u32;
  /** What the host has taken off `step` to keep it in 32 bits. Draws count these too. */
  earlierSteps: f64;
  driven: Values<i32>;
  /** For each of those, of a kick in each step. */
  chances: Values<f64>;
  drivenCount: i32;
  /** One for each of those that has a chance. */
  draws: Records<Draw>;
  drawCount: i32;
  trialKey: u64;
  /** Listed kicks, by step. In the simple model they are stimuli, and have currents. */
  kickSteps: Values<i32>;
  kickNeurons: Values<i32>;
  kickCurrents: Values<f64>;
  kickCount: i32;
  nextKick: i32;
  /** The neurons that the host has kicked for the next step, and for each neuron by how many mV. */
  pulsed: Values<i32>;
  pulsedCount: i32;
  pulses: Values<f64>;

  /** Each neuron's spikes so far. */
  counts: Values<i32>;
  logSteps: Values<i32>;
  logNeurons: Values<i32>;
  logCapacity: i32;
  logCount: i32;

  @inline isScaled(source: i32): bool {
    return addressOf(this.multipliers.get(source)) != 0;
  }

  @inline volley(slot: i32): Values<i32> {
    return this.volleys.from(slot * this.neuronCount);
  }

  @inline beginVolley(): void {
    this.slot = this.step % (this.delay + 1);
    this.spikeCount = 0;
  }

  @inline noteSpike(index: i32): void {
    this.volley(this.slot).set(this.spikeCount++, index);
  }

  /** Puts the step's spikes in order, and counts and logs them. */
  @inline endVolley(): void {
    const size = this.spikeCount;
    const volley = this.volley(this.slot);
    this.volleySizes.set(this.slot, size);
    if (size > 1) sort(volley, size);
    for (let at = 0; at < size; at++) {
      const index = volley.get(at);
      this.counts.set(index, this.counts.get(index) + 1);
      this.logSteps.set(this.logCount, this.step);
      this.logNeurons.set(this.logCount++, index);
    }
  }

  /** The oldest volley, which is empty until a whole delay has passed. */
  @inline get arrivingSlot(): i32 {
    return this.slot == this.delay ? 0 : this.slot + 1;
  }

  @inline get arriving(): Values<i32> {
    return this.volley(this.arrivingSlot);
  }

  @inline get arrivingCount(): i32 {
    return this.volleySizes.get(this.arrivingSlot);
  }

  /** Whether the log could take a step on which every neuron spiked. */
  @inline get hasRoom(): bool {
    return this.logCount + this.neuronCount <= this.logCapacity;
  }

  @inline get isKickDue(): bool {
    return this.nextKick < this.kickCount && this.kickSteps.get(this.nextKick) == this.step;
  }
}
