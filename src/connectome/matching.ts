// Control lesions: as many other neurons and edges, of about the same weight.

import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";
import { ConfigError } from "../errors.js";
import { edgesFrom, type Graph } from "../spiking/graph.js";
import type { GraphLesion } from "../spiking/network.js";

/** Candidates looked at, besides twenty for each thing to match. */
const SAMPLE = 200_000;

/** Gives a partner for each of `chosen`, from the numbers below `total`, and adds it to `taken`. */
function match(
  chosen: Int32Array,
  total: number,
  taken: Set<number>,
  weightOf: (item: number) => number,
  seed: number,
): Int32Array {
  if (chosen.length === 0) return chosen;
  const random = mersenne(seed | 0);
  const draws = Math.min(SAMPLE + 20 * chosen.length, 30 * total);
  const drawn = new Set(Array.from({ length: draws }, () => uniformInt(random, 0, total - 1)));
  const weighed = (items: number[]) =>
    items.map((item, at) => ({ item, at, weight: weightOf(item) })).sort((a, b) => a.weight - b.weight);
  const candidates = weighed([...drawn].filter((item) => !taken.has(item)));
  if (candidates.length < chosen.length)
    throw new ConfigError([], `expected ${chosen.length} others to lesion instead, got ${candidates.length}`);
  const partners = new Int32Array(chosen.length);
  let next = 0;
  weighed([...chosen]).forEach(({ at, weight }, done) => {
    const gap = (position: number) => Math.abs((candidates[position]?.weight ?? 0) - weight);
    // The draws' order breaks ties, and enough candidates are left for the heavier ones to come.
    const last = candidates.length - (chosen.length - done);
    while (next < last && gap(next) > 0 && gap(next + 1) <= gap(next)) next++;
    partners[at] = candidates[next++]?.item ?? 0;
    taken.add(partners[at]);
  });
  return partners;
}

/** A neuron's weight is the signed sum of its outgoing synapses. `spared` neurons are never chosen. */
export function matchedLesion(
  graph: Graph,
  { silence, ablate, edges, factors }: GraphLesion,
  spared: Iterable<number>,
  seed: number,
): GraphLesion {
  const ofEdge = (edge: number) => (graph.signs[edge] as number) * (graph.counts[edge] as number);
  const ofNeuron = (neuron: number) => [...edgesFrom(graph, neuron)].reduce((sum, edge) => sum + ofEdge(edge), 0);
  const taken = new Set([...spared, ...silence, ...ablate]);
  return {
    silence: match(silence, graph.ids.length, taken, ofNeuron, seed),
    ablate: match(ablate, graph.ids.length, taken, ofNeuron, seed),
    edges: match(edges, graph.targets.length, new Set(edges), ofEdge, seed),
    factors,
  };
}
