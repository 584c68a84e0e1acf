// Lets the threads that play an experiment share one copy of each of its graphs.

import { sourceOf } from "../../spiking/graph.js";
import type { Model } from "../../spiking/simulation.js";
import { networkBytes } from "../../spiking/simulator.js";
import { shareGraphs } from "../../spiking/wiring.js";
import type { Experiment } from "./experiment.js";
import type { ExperimentRun } from "./runs.js";

/** No record of a kick, a plastic edge, a route or a neuron that learns is larger. */
const RECORD_BYTES = 80;
/** For the padding of a few lists. */
const PADDING_BYTES = 1024;

/** At least as much as a `Trial` allocates, over all the runs on one model. */
function trialBytes({ graph, parameters, learning }: Model, runs: readonly ExperimentRun[]): number {
  const { edges = [], routes = [] } = learning?.anatomy ?? {};
  const scaled = new Set<number>();
  for (const list of [edges, ...runs.map(({ lesion }) => lesion.edges)])
    for (const edge of list) scaled.add(sourceOf(graph, edge));
  let bytes = networkBytes(graph, parameters) + PADDING_BYTES + 3 * RECORD_BYTES * (edges.length + routes.length);
  for (const kicks of new Set(runs.flatMap(({ phases }) => phases.map((phase) => phase.kicks))))
    bytes += PADDING_BYTES + RECORD_BYTES * kicks.step.length;
  for (const source of scaled)
    bytes += RECORD_BYTES + 8 * ((graph.firstEdges[source + 1] as number) - (graph.firstEdges[source] as number));
  return bytes;
}

/** As it was, if one memory cannot hold so much. */
export function sharedAmong(threads: number, experiment: Experiment): Experiment {
  const byModel = [...Map.groupBy(experiment.runs, ({ model }) => model)];
  const bytes = byModel.reduce((most, [model, runs]) => Math.max(most, trialBytes(model, runs)), 0);
  const { moved, shared } = shareGraphs([...new Set(byModel.map(([{ graph }]) => graph))], threads, bytes) ?? {};
  if (!moved || !shared) return experiment;
  const models = new Map(byModel.map(([model]) => [model, { ...model, graph: moved.get(model.graph) ?? model.graph }]));
  const runs = experiment.runs.map((run) => ({ ...run, model: models.get(run.model) as Model }));
  return { ...experiment, graph: moved.get(experiment.graph) ?? experiment.graph, shared, runs };
}
