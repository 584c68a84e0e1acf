// The rewired control: plastic edges swap their targets, and every neuron keeps its degrees.

import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";
import { edgesFrom, type Graph, sourceOf } from "../spiking/graph.js";

/** Gives a copy, and the share of `plastic` edges whose target changed. */
export function rewire(graph: Graph, plastic: readonly number[], seed: number): { graph: Graph; changed: number } {
  const targets = graph.targets.slice();
  const random = mersenne(seed | 0);
  const draw = () => plastic[uniformInt(random, 0, plastic.length - 1)] as number;
  // This also refuses two edges that share a source or a target.
  const mayTake = (edge: number, target: number) =>
    target !== graph.targets[edge] &&
    ![...edgesFrom(graph, sourceOf(graph, edge))].some((other) => targets[other] === target);
  for (let swap = 0; swap < Math.max(16, 2 * plastic.length); swap++) {
    const [a, b] = [draw(), draw()];
    const [ofA = 0, ofB = 0] = [targets[a], targets[b]];
    if (mayTake(a, ofB) && mayTake(b, ofA)) [targets[a], targets[b]] = [ofB, ofA];
  }
  return {
    graph: { ...graph, targets },
    changed: plastic.filter((edge) => targets[edge] !== graph.targets[edge]).length / plastic.length,
  };
}
