// Null connectomes: the same neurons, with the edges' targets or signs mixed up.

import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";
import type { Graph } from "../spiking/graph.js";

/** The edges of this many swaps are read beforehand, so that their cache misses overlap. */
const SWAPS_AHEAD = 64;
/** Takes those reads, which would otherwise be optimised away. */
const touched = new Int32Array(1);

/** Most of a rewiring's time is here, so it compares four at a time. */
function includes(values: Int32Array, first: number, end: number, wanted: number): boolean {
  let at = first;
  for (; at + 4 <= end; at += 4)
    if (values[at] === wanted || values[at + 1] === wanted || values[at + 2] === wanted || values[at + 3] === wanted)
      return true;
  for (; at < end; at++) if (values[at] === wanted) return true;
  return false;
}

/** Edges swap their targets, so every neuron keeps its degrees. Gives a copy, and the share of them that changed. */
export function rewire(graph: Graph, among: ArrayLike<number> | undefined, seed: number) {
  const { firstEdges } = graph;
  const [targets, sources] = [graph.targets.slice(), new Int32Array(graph.targets.length)];
  for (const neuron of graph.ids.keys()) sources.fill(neuron, firstEdges[neuron], firstEdges[neuron + 1]);
  const { length } = among ?? targets;
  const edgeAt = (at: number) => (among ? (among[at] as number) : at);
  const random = mersenne(seed | 0);
  // This also refuses two edges that share a source or a target.
  function mayTake(edge: number, target: number): boolean {
    const source = sources[edge] as number;
    return (
      target !== graph.targets[edge] &&
      !includes(targets, firstEdges[source] as number, firstEdges[source + 1] as number, target)
    );
  }
  const pairs = new Int32Array(2 * SWAPS_AHEAD);
  for (let left = length > 0 ? Math.max(16, 2 * length) : 0; left > 0; left -= SWAPS_AHEAD) {
    const drawn = 2 * Math.min(left, SWAPS_AHEAD);
    for (let at = 0; at < drawn; at++) pairs[at] = edgeAt(uniformInt(random, 0, length - 1));
    for (let at = 0; at < drawn; at++) {
      const edge = pairs[at] as number;
      touched[0] =
        (touched[0] as number) ^
        (graph.targets[edge] as number) ^
        (targets[edge] as number) ^
        (targets[firstEdges[sources[edge] as number] as number] as number);
    }
    for (let at = 0; at < drawn; at += 2) {
      const [a, b] = [pairs[at] as number, pairs[at + 1] as number];
      const ofA = targets[a] as number;
      if (!mayTake(a, targets[b] as number) || !mayTake(b, ofA)) continue;
      targets[a] = targets[b] as number;
      targets[b] = ofA;
    }
  }
  let changed = 0;
  for (let at = 0; at < length; at++) changed += Number(targets[edgeAt(at)] !== graph.targets[edgeAt(at)]);
  return { graph: { ...graph, targets }, changed: changed / Math.max(1, length) };
}

/** Neurons trade signs, if each has only one; otherwise edges do. Gives a copy, and the share of edges that changed. */
function shuffleSigns(graph: Graph, seed: number) {
  const random = mersenne(seed | 0);
  const signs = graph.signs.slice();
  const senders = [...graph.ids.keys()]
    .map((neuron) => signs.subarray(graph.firstEdges[neuron], graph.firstEdges[neuron + 1]))
    .filter(({ length }) => length > 0);
  const isByNeuron = senders.every((own) => own.every((sign) => sign === own[0]));
  const shuffled = isByNeuron ? Int8Array.from(senders, (own) => own[0] as number) : signs;
  for (let at = shuffled.length - 1; at > 0; at--) {
    const other = uniformInt(random, 0, at);
    [shuffled[at], shuffled[other]] = [shuffled[other] as number, shuffled[at] as number];
  }
  if (isByNeuron) for (const [at, own] of senders.entries()) own.fill(shuffled[at] as number);
  const changed = signs.reduce((count, sign, edge) => count + Number(sign !== graph.signs[edge]), 0);
  return { graph: { ...graph, signs }, changed: changed / Math.max(1, signs.length) };
}

export const NULL_MODELS = {
  rewired: (graph: Graph, seed: number) => rewire(graph, undefined, seed),
  shuffled_signs: shuffleSigns,
};
