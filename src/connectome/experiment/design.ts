// What follows from an experiment before any of it is played.

import type { Label } from "../../spiking/graph.js";
import { nameLesion } from "../lesions.js";
import type { Experiment } from "./experiment.js";
import { fixedPhases, stepsOf } from "./phases.js";
import type { RunFacts } from "./result.js";
import type { ExperimentRun } from "./runs.js";

/** All that a summary needs to know of a run. */
export interface RunDesign extends Pick<ExperimentRun, "baseline" | "readout" | "populations"> {
  facts: RunFacts;
  neurons: number;
  /** A phase is `fixed` if no draw can reach it, so that all its trials are the same. */
  phases: { name: string; start: number; seconds: number; fixed: boolean }[];
  /** With the number of neurons of each. */
  types?: { label: Label; sizes: Int32Array } | undefined;
}

export type Design = RunDesign[];

function typesIn(label: Label): RunDesign["types"] {
  const sizes = new Int32Array(label.values.length);
  for (const code of label.codes) (sizes[code] as number)++;
  return { label, sizes };
}

function factsOfRun(run: ExperimentRun, runs: readonly ExperimentRun[]): RunFacts {
  const { name, matches, lesion, replacements = [], model, changed, cell } = run;
  const counts = { silenced: lesion.silence.length, ablated: lesion.ablate.length, edges: lesion.edges.length };
  const choices = () =>
    [[0, lesion] as const, ...replacements].map(([from_phase, own]) => ({
      from_phase,
      ...nameLesion(model.graph, own),
    }));
  return {
    name,
    baseline: runs[run.baseline]?.name as string,
    matches,
    lesioned: { ...counts, ...(matches !== null && { chosen: choices() }) },
    ...(changed !== undefined && { changed_edges: changed }),
    ...(cell && { series: cell.series, grid: cell.values }),
  };
}

export function designOf({ runs }: Experiment): Design {
  const types = new Map<Label, RunDesign["types"]>();
  return runs.map((run) => {
    const { model, phases, baseline, readout, populations } = run;
    const [fixed, label] = [fixedPhases(model, phases), model.graph.labels.type];
    return {
      facts: factsOfRun(run, runs),
      baseline,
      readout,
      populations,
      neurons: model.graph.ids.length,
      phases: phases.map(({ name, start, steps }, at) => ({
        name,
        start,
        seconds: (steps * model.parameters.dt_ms) / 1000,
        fixed: fixed[at] as boolean,
      })),
      types: label && types.getOrInsertComputed(label, typesIn),
    };
  });
}

export function factsOf({ title, graph, trials, runs }: Experiment) {
  const { phases, readout, model } = runs[0] as ExperimentRun;
  return {
    title,
    neurons: graph.ids.length,
    edges: graph.targets.length,
    readout_neurons: readout.length,
    unit: "trial" as const,
    trials,
    steps: stepsOf(phases),
    simulated_seconds: (stepsOf(phases) * model.parameters.dt_ms) / 1000,
  };
}

export const originOf = ({ graph, hash, settings }: Experiment) => ({
  graph: graph.provenance,
  graph_digest: graph.digest,
  config_hash: hash,
  seed: settings.seed ?? 0,
});
