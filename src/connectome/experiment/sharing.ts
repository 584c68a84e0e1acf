// Lets the threads that play an experiment share one copy of its graph.

import { sourceOf } from "../../spiking/graph.js";
import { networkBytes } from "../../spiking/network.js";
import { shareGraph } from "../../spiking/wiring.js";
import type { Experiment } from "./experiment.js";

/** No record of a kick, a plastic edge, a route or a neuron that learns is larger. */
const RECORD_BYTES = 80;
/** For the padding of a few lists. */
const PADDING_BYTES = 1024;

/** At least as much as a `Trial` allocates, over all the runs and phases. */
function trialBytes({ graph, parameters, phases, runs, learning }: Experiment): number {
  const { edges = [], routes = [] } = learning?.anatomy ?? {};
  const scaled = new Set<number>();
  for (const list of [edges, ...runs.map(({ lesion }) => lesion.edges)])
    for (const edge of list) scaled.add(sourceOf(graph, edge));
  let bytes = networkBytes(graph, parameters) + PADDING_BYTES + 3 * RECORD_BYTES * (edges.length + routes.length);
  for (const { kicks } of phases) bytes += PADDING_BYTES + RECORD_BYTES * kicks.step.length;
  for (const source of scaled)
    bytes += RECORD_BYTES + 8 * ((graph.firstEdges[source + 1] as number) - (graph.firstEdges[source] as number));
  return bytes;
}

export const sharedAmong = (threads: number, experiment: Experiment): Experiment => ({
  ...experiment,
  ...shareGraph(experiment.graph, threads, trialBytes(experiment)),
});
