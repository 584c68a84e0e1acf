// Control lesions: as many other neurons and edges, of about the same weight.

import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";
import { ConfigError } from "../errors.js";
import { edgesFrom, type Graph, sourceOf } from "../spiking/graph.js";
import type { GraphLesion } from "../spiking/simulator.js";

/** Candidates looked at, besides twenty for each thing to match. */
const SAMPLE = 200_000;
/** Attempts at each of a null distribution's draws, which must all differ. */
const ATTEMPTS = 20;

type Weigh = (item: number) => number;

export const weightOfEdge = (graph: Graph, edge: number) =>
  (graph.signs[edge] as number) * (graph.counts[edge] as number);

/** The signed sum of its outgoing synapses. */
function weightOfNeuron(graph: Graph, neuron: number): number {
  let weight = 0;
  for (let edge = graph.firstEdges[neuron] as number; edge < (graph.firstEdges[neuron + 1] as number); edge++)
    weight += weightOfEdge(graph, edge);
  return weight;
}

/** A partner for each of `chosen`, of the nearest weight that leaves enough for the others. The earlier wins a tie. */
export function nearest(chosen: Iterable<number>, others: readonly number[], weigh: Weigh, what: string): number[] {
  const weighed = (items: readonly number[]) =>
    items.map((item, at) => ({ item, at, weight: weigh(item) })).sort((a, b) => a.weight - b.weight);
  const [wanted, candidates] = [weighed([...chosen]), weighed(others)];
  if (candidates.length < wanted.length)
    throw new ConfigError([], `expected ${wanted.length} ${what} to lesion instead, got ${candidates.length}`);
  const partners = wanted.map(() => 0);
  let next = 0;
  wanted.forEach(({ at, weight }, done) => {
    const gap = (position: number) => Math.abs((candidates[position]?.weight ?? 0) - weight);
    const last = candidates.length - (wanted.length - done);
    while (next < last && gap(next) > 0 && gap(next + 1) <= gap(next)) next++;
    partners[at] = candidates[next++]?.item ?? 0;
  });
  return partners;
}

/** Numbers below `total` in a random order: all of them, unless they are very many. */
function sampleBelow(total: number, wanted: number, seed: number): number[] {
  const random = mersenne(seed | 0);
  const draws = wanted === 0 ? 0 : Math.min(SAMPLE + 20 * wanted, 30 * total);
  return [...new Set(Array.from({ length: draws }, () => uniformInt(random, 0, total - 1)))];
}

/** The other edges of the cells that these edges leave. */
function siblingsOf(graph: Graph, edges: Int32Array): number[] {
  const [own, sources] = [new Set(edges), new Set(edges.map((edge) => sourceOf(graph, edge)))];
  return [...sources].flatMap((source) => [...edgesFrom(graph, source)].filter((edge) => !own.has(edge)));
}

export interface Matching {
  /** These neurons are never chosen. */
  spared: Iterable<number>;
  seed: number;
  /** As folders of formats 1 and 2 chose them. */
  edgesFromAnyCell?: boolean | undefined;
}

export function matchedLesion(
  graph: Graph,
  lesion: GraphLesion,
  { spared, seed, edgesFromAnyCell }: Matching,
): GraphLesion {
  const taken = new Set([...spared, ...lesion.silence, ...lesion.ablate]);
  const neuronsFor = (chosen: Int32Array) => {
    const others = sampleBelow(graph.ids.length, chosen.length, seed).filter((neuron) => !taken.has(neuron));
    const partners = nearest(chosen, others, (neuron) => weightOfNeuron(graph, neuron), "others");
    for (const partner of partners) taken.add(partner);
    return Int32Array.from(partners);
  };
  const { edges, factors } = lesion;
  const [own, siblings] = [new Set(edges), edgesFromAnyCell ? undefined : siblingsOf(graph, edges)];
  const others = siblings
    ? sampleBelow(siblings.length, edges.length, seed).map((at) => siblings[at] as number)
    : sampleBelow(graph.targets.length, edges.length, seed).filter((edge) => !own.has(edge));
  return {
    silence: neuronsFor(lesion.silence),
    ablate: neuronsFor(lesion.ablate),
    edges: Int32Array.from(
      nearest(edges, others, (edge) => weightOfEdge(graph, edge), "other edges of the same cells"),
    ),
    factors,
  };
}

/**
 * Up to `draws` different controls. Each partner has its original's sign, and fired if that did: on a whole brain most
 * neurons are silent, and any lesion of an active one would stand out among them.
 */
export function drawControls(
  graph: Graph,
  lesion: GraphLesion,
  { spared, seed, draws, fired }: Matching & { draws: number; fired: (neuron: number) => boolean },
): GraphLesion[] {
  const random = mersenne(seed | 0);
  function drawer(
    chosen: readonly number[],
    pool: readonly number[],
    weigh: Weigh,
    neuronOf: (item: number) => number,
  ) {
    const kindOf = (item: number) => `${Math.sign(weigh(item))} ${fired(neuronOf(item))}`;
    const pools = Map.groupBy(pool, kindOf);
    const groups = [...Map.groupBy(chosen.keys(), (at) => kindOf(chosen[at] as number))];
    if (groups.some(([kind, places]) => (pools.get(kind)?.length ?? 0) < places.length)) return undefined;
    return () => {
      const partners = new Int32Array(chosen.length);
      for (const [kind, places] of groups) {
        // The nearest in a random part of the pool. That part is small enough for the draws to differ.
        const own = pools.get(kind) as number[];
        const size = Math.max(
          places.length,
          Math.min(own.length >> 1, Math.ceil(places.length * Math.max(2, own.length / draws))),
        );
        for (let at = 0; at < size; at++) {
          const other = uniformInt(random, at, own.length - 1);
          [own[at], own[other]] = [own[other] as number, own[at] as number];
        }
        const found = nearest(
          places.map((at) => chosen[at] as number),
          own.slice(0, size),
          weigh,
          "others",
        );
        for (const [position, at] of places.entries()) partners[at] = found[position] as number;
      }
      return partners;
    };
  }
  const { silence, ablate, edges, factors } = lesion;
  const lesioned = [...silence, ...ablate];
  const taken = new Set([...spared, ...lesioned]);
  const free = lesioned.length > 0 ? [...graph.ids.keys()].filter((neuron) => !taken.has(neuron)) : [];
  const weights = new Map([...free, ...lesioned].map((neuron) => [neuron, weightOfNeuron(graph, neuron)]));
  const drawNeurons = drawer(
    lesioned,
    free,
    (neuron) => weights.get(neuron) as number,
    (neuron) => neuron,
  );
  const drawEdges = drawer(
    [...edges],
    siblingsOf(graph, edges),
    (edge) => weightOfEdge(graph, edge),
    (edge) => sourceOf(graph, edge),
  );
  const controls = new Map<string, GraphLesion>();
  for (let attempt = 0; drawNeurons && drawEdges && controls.size < draws && attempt < ATTEMPTS * draws; attempt++) {
    const neurons = drawNeurons();
    const own = {
      silence: neurons.slice(0, silence.length),
      ablate: neurons.slice(silence.length),
      edges: drawEdges(),
    };
    controls.set(
      Object.values(own)
        .map((items) => items.toSorted())
        .join(" "),
      { ...own, factors },
    );
  }
  return [...controls.values()];
}
