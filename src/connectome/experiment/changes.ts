// How today's rules differ from those under which folders of format 1 were written.

import type { Graph } from "../../spiking/graph.js";
import { union } from "../../spiking/selector.js";
import type { Experiment } from "./experiment.js";
import { drivenIn } from "./phases.js";
import type { ExperimentRun } from "./runs.js";

/** Whether a role or a transmitter may now choose more neurons: those with several, or with a compound superclass. */
export function labelsChooseMore({ labels: { role, transmitter, superclass } }: Graph): boolean {
  return (
    [role, transmitter].some((label) => label?.values.some((value) => /[+,;|/]/.test(value))) ||
    (superclass?.values.some(
      (value) => /sensor|motor|scending|dvnc/i.test(value) && !/^(sensory|motor)$/.test(value),
    ) ??
      false)
  );
}

const namesRole = (value: unknown): boolean =>
  typeof value === "object" &&
  value !== null &&
  Object.entries(value).some(([key, own]) => key === "role" || key === "transmitter" || namesRole(own));

/** Whether other neurons may now be driven, lesioned or spared. */
export function choosesOthers({ graph, settings, runs }: Experiment): boolean {
  const { circuit: _, readout: __, ...choices } = settings;
  return labelsChooseMore(graph) && (namesRole(choices) || runs.some(({ matches }) => matches !== null));
}

/** Why a run may now give other spikes. Undefined if it is sure to give the same. */
export function changeSinceFormat1(experiment: Experiment, run: number): string | undefined {
  const { phases, model, replacements } = experiment.runs[run] as ExperimentRun;
  const [{ parameters }, driven] = [model, union(phases.map(drivenIn))];
  const overlaps = phases.some(({ drive }) => {
    const lists = drive.filter(({ hertz }) => hertz > 0).map(({ neurons }) => neurons);
    return union(lists).length < lists.reduce((sum, { length }) => sum + length, 0);
  });
  if (overlaps) return "drives on one neuron now add, where the strongest used to win";
  // Even a driven neuron is closed for the step of its spike.
  const isRefractory = "refractory_ms" in parameters && Math.round(parameters.refractory_ms / parameters.dt_ms) > 1;
  if (isRefractory && phases.some((phase) => drivenIn(phase).length < driven.length))
    return "a neuron now loses its refractory period only in the phases that drive it";
  if (replacements?.size) return "a matched control now spares a neuron only from the first phase that drives it";
  if (choosesOthers(experiment)) return "a role or a transmitter now chooses every neuron that has it";
}
