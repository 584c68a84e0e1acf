// The order of a step, and the choice between the two ways of stepping. Both give the same spikes.

import { addressOf, strideOf, Values } from "../support/arrays";
import { least } from "../support/numbers";
import { beginEagerly, dropFaded, endEagerly, integrateAll, kickEagerly, sendEagerly } from "./eager";
import { couldFire, integrateWatched, kickLazily, sendLazily, watchAll } from "./lazy";
import { Decay, Draw, Network, Neuron } from "./network";

/** The way of stepping is chosen after each so many steps, wherever calls and checkpoints fall. */
const STEPS_PER_CHOICE = 64;
const STEPS_PER_FADING = 1024;
/** Deliveries and watched neurons in a step, for each neuron, at which eager stepping starts, and stops, to pay. */
const BUSY = 0.12;
const STILL_BUSY = 0.08;
/** Activity is judged by at most this many of the last steps. */
const RECENT_STEPS = 8;
/** The edges of this many spikes are fetched at once. */
const FETCHED_SPIKES = 32;
const EDGES_IN_A_CACHE_LINE = 16;

/** Plays steps up to, but not including, `end`, or until the log is full. */
export function advance(network: Network, end: i32): void {
  listDraws(network);
  while (network.step < end && network.hasRoom) {
    const clock = i32((i64(network.earlierSteps) + network.step) % STEPS_PER_FADING);
    if (clock % STEPS_PER_CHOICE == 0) chooseWay(network);
    const stop = min(end, network.step + STEPS_PER_CHOICE - (clock % STEPS_PER_CHOICE));
    if (network.isEager) {
      beginEagerly(network);
      if (clock == 0) dropFaded(network);
      playEagerly(network, stop);
    } else playLazily(network, stop);
  }
}

function playLazily(network: Network, end: i32): void {
  for (; network.step < end && network.hasRoom; network.step++) playStep(network, false);
}

function playEagerly(network: Network, end: i32): void {
  for (; network.step < end && network.hasRoom; network.step++) playStep(network, true);
}

/** The two ways round differently, so this looks only at what a checkpoint holds. */
function chooseWay(network: Network): void {
  const recent = min(network.delay + 1, RECENT_STEPS);
  let spikes: f64 = 0;
  for (let step = max(0, network.step - recent); step < network.step; step++)
    spikes += f64(network.volleySizes.get(step % (network.delay + 1)));
  const neurons = f64(network.neuronCount);
  const enough = neurons * (network.isEager ? STILL_BUSY : BUSY);
  let work = ((spikes / f64(recent)) * f64(network.firstEdges.get(network.neuronCount))) / neurons;
  if (work <= enough) {
    endEagerly(network);
    for (let at = 0; at < network.watchedCount; at++)
      work += f64(i32(couldFire(network, network.neurons.at(network.watched.get(at)))));
  }
  network.isEager = work > enough;
}

/** @inline */
function playStep(network: Network, isEager: bool): void {
  network.beginVolley();
  if (isEager) integrateAll(network);
  else integrateWatched(network);
  network.endVolley();

  const arriving = network.arriving;
  const count = network.arrivingCount;
  for (let at = 0; at < count; at++) {
    if (isEager && at % FETCHED_SPIKES == 0) fetchEdges(network, arriving.from(at), min(FETCHED_SPIKES, count - at));
    const source = arriving.get(at);
    if (network.neurons.at(source).silenced) continue;
    if (isEager) deliverEagerly(network, source);
    else deliverLazily(network, source);
  }

  if (network.drawCount > 0) kickAtRandom(network, isEager);
  while (network.isKickDue) kick(network, network.kickNeurons.get(network.nextKick++), network.kick, isEager);
  if (network.pulsedCount > 0) deliverPulses(network, isEager);
}

function deliverPulses(network: Network, isEager: bool): void {
  for (let at = 0; at < network.pulsedCount; at++) {
    const index = network.pulsed.get(at);
    kick(network, index, network.pulses.get(index), isEager);
  }
  network.pulsedCount = 0;
}

// Each of these calls is compiled on its own, so the usual one looks for no multiplier.

function deliverEagerly(network: Network, source: i32): void {
  if (network.isScaled(source)) sendEagerly(network, source, true);
  else sendEagerly(network, source, false);
}

function deliverLazily(network: Network, source: i32): void {
  if (network.isScaled(source)) sendLazily(network, source, true);
  else sendLazily(network, source, false);
}

/** WebAssembly has no prefetch. These loads wait for nothing, so their misses of the cache overlap. */
function fetchEdges(network: Network, sources: Values<i32>, count: i32): void {
  const targets = network.targets;
  const synapses = network.synapses;
  let sum = 0;
  for (let at = 0; at < count; at++) {
    const end = network.firstEdges.get(sources.get(at) + 1);
    const first = network.firstEdges.get(sources.get(at)) & -EDGES_IN_A_CACHE_LINE;
    for (let edge = first; edge < end; edge += EDGES_IN_A_CACHE_LINE) sum += targets.get(edge) + synapses.get(edge);
  }
  network.fetched = sum;
}

/** @inline */
function kick(network: Network, index: i32, millivolts: f64, isEager: bool): void {
  if (isEager) kickEagerly(network, index, millivolts);
  else kickLazily(network, index, millivolts);
}

const GOLDEN_GAP: u64 = 0x9e3779b97f4a7c15;

/** A draw kicks if its top 53 bits, as a fraction, are below the chance. */
function listDraws(network: Network): void {
  network.drawCount = 0;
  for (let at = 0; at < network.drivenCount; at++) {
    const chance = network.chances.get(at);
    if (chance == 0) continue;
    const draw = network.draws.at(network.drawCount++);
    draw.neuron = network.driven.get(at);
    draw.offset = u64(draw.neuron) * GOLDEN_GAP;
    draw.limit = u64(ceil(least(chance, 1) * 9007199254740992.0));
    draw.highestMixed = ((draw.limit << 11) - 1) | (u64.MAX_VALUE >> 31);
  }
  // They are drawn four at a time, and these never kick.
  memory.fill(addressOf(network.draws.at(network.drawCount)), 0, 3 * strideOf<Draw>());
  network.trialKey = scramble((u64(network.seed) << 32) | network.trial) + u64(network.earlierSteps);
}

/** @inline */
function kickAtRandom(network: Network, isEager: bool): void {
  const key = scramble(network.trialKey + u64(network.step));
  const end = addressOf(network.draws.at(network.drawCount));
  let draws = network.draws;
  // V8 would work the key out anew in each round of a loop that is tested at its top.
  do {
    kickIfDrawn(network, draws.at(0), key, isEager);
    kickIfDrawn(network, draws.at(1), key, isEager);
    kickIfDrawn(network, draws.at(2), key, isEager);
    kickIfDrawn(network, draws.at(3), key, isEager);
    draws = draws.from(4);
  } while (addressOf(draws) < end);
}

/** @inline */
function kickIfDrawn(network: Network, draw: Draw, key: u64, isEager: bool): void {
  const mixed = mix(key + draw.offset);
  if (mixed > draw.highestMixed) return;
  if (finish(mixed) >> 11 < draw.limit) kick(network, draw.neuron, network.kick, isEager);
}

/** SplitMix64's output function. Draws are hashes, so paired runs share them whatever else differs. @inline */
function scramble(value: u64): u64 {
  return finish(mix(value));
}

/** @inline */
function mix(value: u64): u64 {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  return (value ^ (value >> 27)) * 0x94d049bb133111eb;
}

/** It leaves the top 31 bits alone, so most draws are settled without it. @inline */
function finish(value: u64): u64 {
  return value ^ (value >> 31);
}

/** Back to step 0, with nothing under way. */
export function rest(network: Network): void {
  network.step = network.nextKick = network.pulsedCount = 0;
  network.earlierSteps = 0;
  network.isEager = network.isInLists = false;
  memory.fill(addressOf(network.volleySizes), 0, usize(network.delay + 1) * 4);
  for (let index = 0; index < network.neuronCount; index++) {
    const neuron = network.neurons.at(index);
    neuron.voltage = neuron.g = 0;
    neuron.since = -1;
    neuron.opensAt = 0;
  }
  watchAll(network);
}

/** @inline */
function decaySince(network: Network, neuron: Neuron): Decay {
  return network.decays.at(min(max(0, network.step - 1 - neuron.since), network.longestDecay));
}

/** @inline */
function isListed(network: Network, neuron: Neuron): bool {
  return network.isInLists && network.step > neuron.opensAt;
}

/** After the last step played. Reading changes nothing. */
export function voltageOf(network: Network, index: i32): f64 {
  const neuron = network.neurons.at(index);
  if (isListed(network, neuron)) return network.voltages.get(index);
  const decay = decaySince(network, neuron);
  return neuron.voltage * decay.ofVoltage + neuron.g * decay.coupling;
}

export function gOf(network: Network, index: i32): f64 {
  const neuron = network.neurons.at(index);
  return isListed(network, neuron) ? network.gs.get(index) : neuron.g * decaySince(network, neuron).ofG;
}
