// What a screen tries: which neurons, alone or in groups, and in what order.

import { beneath, ConfigError, didYouMean, quote } from "../../errors.js";
import { labelAt } from "../../spiking/graph.js";
import { labelNamed, select } from "../../spiking/selector.js";
import type { TimedDrive } from "../../spiking/simulation.js";
import { sum } from "../../stats/moments.js";
import { DRIVE_KEYS, resolveDrive } from "../drives.js";
import { clockOf, type Phase, withDrives } from "../experiment/phases.js";
import type { ExperimentRun } from "../experiment/runs.js";
import type { ScreenConfig } from "../experiment/schema.js";

export interface Candidate {
  name: string;
  neurons: number[];
}

/** The screen of one intact run. */
export interface RunScreen {
  run: number;
  neurons: Int32Array;
  /** The phases whose spikes count. */
  span: number[];
  /** For activation, each phase's drive, which a candidate's neurons are put in. */
  drives: TimedDrive[] | undefined;
}

export interface Screen extends Pick<ScreenConfig, "by" | "top" | "phase"> {
  action: "silence" | "activate";
  runs: RunScreen[];
}

export function candidatesIn({ model: { graph } }: ExperimentRun, neurons: Int32Array, by: string): Candidate[] {
  if (by === "neuron")
    return Array.from(neurons, (neuron) => ({
      name: labelAt(graph, "name", neuron) || String(graph.ids[neuron]),
      neurons: [neuron],
    }));
  const label = labelNamed(graph, by);
  if (label === undefined) {
    const hint = didYouMean(by, ["neuron", ...Object.keys(graph.labels)]);
    throw new ConfigError(["by"], `expected neuron or a label such as type, got ${quote(by)}; ${hint}`);
  }
  const groups = Map.groupBy(neurons, (neuron) => labelAt(graph, label, neuron));
  groups.delete("");
  if (groups.size === 0)
    throw new ConfigError(["by"], `expected a label that some chosen neuron has, got ${quote(by)}`);
  return [...groups].map(([name, members]) => ({ name, neurons: members }));
}

function spanOf({ phases }: ExperimentRun, phase: string | undefined): number[] {
  const span = [...phases.keys()].filter((at) => phase === undefined || phases[at]?.name === phase);
  if (span.length > 0) return span;
  const hint = didYouMean(
    phase ?? "",
    phases.map(({ name }) => name),
  );
  throw new ConfigError(["phase"], `expected the name of a phase, got ${quote(phase)}; ${hint}`);
}

export function resolveScreen(given: ScreenConfig, runs: readonly ExperimentRun[]): Screen {
  if ((given.silence === undefined) === (given.activate === undefined))
    throw new ConfigError([], "expected neurons to either silence or activate");
  const action = given.silence === undefined ? "activate" : "silence";
  const stray = action === "silence" && Object.keys(DRIVE_KEYS).find((key) => Object.hasOwn(given, key));
  if (stray) throw new ConfigError([stray], "would change nothing; expected `activate` beside it");
  const by = given.by.trim().toLowerCase();

  const screenOf = (own: ExperimentRun, run: number): RunScreen => {
    const { model, phases, readout } = own;
    if (readout.length === 0)
      throw new ConfigError([], "expected a `readout` to rank by, as the graph has no motor neurons");
    // To drive the readout itself would say nothing of what reaches it.
    const spared = new Set(action === "activate" ? readout : []);
    const neurons = beneath([action], () => select(model.graph, given[action])).filter((neuron) => !spared.has(neuron));
    if (neurons.length === 0) throw new ConfigError([action], "expected some neuron outside the readout, got none");
    const driveIn = ({ steps }: Phase) => resolveDrive(given, neurons, clockOf(model, steps));
    const drives =
      action === "activate"
        ? withDrives(model, phases, (phase) => [driveIn(phase)]).map(({ drive }) => drive.at(-1) as TimedDrive)
        : undefined;
    if (by !== "neuron") candidatesIn(own, neurons, by);
    return { run, neurons, span: spanOf(own, given.phase), drives };
  };
  const screens = runs.flatMap((own, run) => (own.baseline === run ? screenOf(own, run) : []));
  return { action, by, top: given.top, phase: given.phase, runs: screens };
}

/** The `top` with the most spikes in the intact run, each with that number. */
export function mostActive(candidates: readonly Candidate[], spikesOf: (neuron: number) => number, top?: number) {
  return candidates
    .map((candidate) => ({ ...candidate, spikes: sum(candidate.neurons.map(spikesOf)) }))
    .sort((a, b) => b.spikes - a.spikes)
    .slice(0, top);
}
