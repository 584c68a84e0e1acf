// Null connectomes: the same neurons, with the edges' targets or signs mixed up.

import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";
import type { Graph } from "../spiking/graph.js";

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
    const end = firstEdges[(sources[edge] as number) + 1] as number;
    for (let other = firstEdges[sources[edge] as number] as number; other < end; other++)
      if (targets[other] === target) return false;
    return target !== graph.targets[edge];
  }
  for (let swap = 0; length > 0 && swap < Math.max(16, 2 * length); swap++) {
    const a = edgeAt(uniformInt(random, 0, length - 1));
    const b = edgeAt(uniformInt(random, 0, length - 1));
    const ofA = targets[a] as number;
    if (!mayTake(a, targets[b] as number) || !mayTake(b, ofA)) continue;
    targets[a] = targets[b] as number;
    targets[b] = ofA;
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
