// The runs of an experiment: what each changes, and the runs that they are compared with.

import { beneath, ConfigError } from "../../errors.js";
import { canonicalJson } from "../../registry/hash.js";
import type { Source } from "../../spiking/node/sources.js";
import { select, union } from "../../spiking/selector.js";
import type { Model } from "../../spiking/simulation.js";
import { type GraphLesion, NO_LESION } from "../../spiking/simulator.js";
import { isEmpty, lesionOf } from "../lesions.js";
import { type Matching, matchedLesion } from "../matching.js";
import type { Models } from "./models.js";
import { drivenIn, type Phase, phasesOf, phasesOfRun } from "./phases.js";
import { type Population, populationsOf } from "./readout.js";
import type { RunSettings, Settings } from "./schema.js";

/** With so many, a lesion that beats every control has p = 0.025. */
const USUAL_DRAWS = 39;

export interface ExperimentRun {
  name: string;
  model: Model;
  phases: Phase[];
  seed: number;
  populations: Population[];
  /** All of those together. */
  readout: Int32Array;
  lesion: GraphLesion;
  /** By phase: what a control lesions from then on, because that phase drives a neuron that it had taken. */
  replacements?: Map<number, GraphLesion>;
  /** The position of the intact run with the same drive. An intact run has its own. */
  baseline: number;
  /** The run whose lesion this one's was matched to. */
  matches: string | null;
  /** How many controls make its null distribution. */
  draws: number;
  /** In a null connectome, the share of the edges that differ from the real one's. */
  changed?: number;
  /** In a grid: its name without the cell's, and the cell's values. */
  cell?: { series: string; values: Record<string, string | number> };
}

export interface RunContext {
  source: Source;
  models: Models;
  usualSteps?: number | undefined;
  edgesFromAnyCell?: boolean | undefined;
}

export const lesionIn = ({ lesion, replacements }: ExperimentRun, phase: number) =>
  [...(replacements ?? [])].findLast(([from]) => from <= phase)?.[1] ?? lesion;

/** By phase, the neurons that no control may take from then on. */
export const sparedIn = ({ phases, readout }: ExperimentRun) =>
  phases.map((phase, at) => union([drivenIn(phase), phase.kicks.neuron, at === 0 ? readout : []]));

/** Each phase's choice rests only on the phases up to it, so that adding a phase changes no earlier one. */
function controlFor(run: ExperimentRun, { edgesFromAnyCell }: RunContext): ExperimentRun {
  const sparedByPhase = sparedIn(run);
  const spared = new Set(sparedByPhase[0]);
  const matching: Matching = { spared, seed: run.seed, edgesFromAnyCell };
  const first = matchedLesion(run.model.graph, run.lesion, matching);
  const replacements = new Map<number, GraphLesion>();
  let current = first;
  for (const [phase, neurons] of sparedByPhase.entries()) {
    for (const neuron of neurons) spared.add(neuron);
    if (![...current.silence, ...current.ablate].some((neuron) => spared.has(neuron))) continue;
    current = matchedLesion(run.model.graph, run.lesion, matching);
    replacements.set(phase, current);
  }
  return { ...run, name: `${run.name}, matched control`, lesion: first, replacements, matches: run.name, draws: 0 };
}

function runsAskedFor(given: Settings, { graph }: Source): RunSettings[] {
  const types = "tau_ms" in given ? given.lesion_cell_types : [];
  if (types.length === 0) return given.runs;
  beneath(["lesion_cell_types"], () => select(graph, { type: types }));
  return [...given.runs, { name: "lesioned", ablate: { type: types }, matched_control: false }];
}

/** Those that were asked for keep their places. Intact runs for each drive, and then any controls, follow. */
export function runsOf(given: Settings, context: RunContext): ExperimentRun[] {
  const { source, models, usualSteps } = context;
  const [model, seed] = [models.of(source, given), given.seed ?? 0];
  const phases = phasesOf(model, given, usualSteps);
  const populations = beneath(["readout"], () => populationsOf(source.graph, given.readout));
  const readout = union(populations.map(({ neurons }) => neurons));
  const intact = { model, phases, seed, populations, readout, lesion: NO_LESION, baseline: 0, matches: null, draws: 0 };

  const asked = runsAskedFor(given, source);
  const runs = asked.map((own, at) =>
    beneath(["runs", at], (): ExperimentRun => {
      const mixed = models.nullOf(source, own, seed);
      const ownModel = models.of(mixed ?? source, given);
      const lesion = lesionOf(mixed ?? source, own);
      if (own.matched_control && (isEmpty(lesion) || mixed || own.activate))
        throw new ConfigError(["matched_control"], "expected a run whose only change is a lesion");
      const draws = context.edgesFromAnyCell
        ? 0
        : own.matched_control === true
          ? USUAL_DRAWS
          : Number(own.matched_control);
      const changes = { model: ownModel, phases: phasesOfRun(ownModel, phases, own), lesion };
      return { ...intact, name: own.name, ...changes, draws, ...(mixed && { changed: mixed.changed }) };
    }),
  );

  const baselines = new Map<string, number>();
  const driveOf = ({ drive = "drive" in given ? given.drive : [] }: Pick<RunSettings, "drive">) => canonicalJson(drive);
  const isIntact = (at: number) =>
    isEmpty(runs[at]?.lesion ?? NO_LESION) && !asked[at]?.null_model && !asked[at]?.activate?.length;
  for (const [at, own] of asked.entries()) if (isIntact(at)) baselines.getOrInsert(driveOf(own), at);
  for (const [at, own] of asked.entries()) {
    const addIntact = () => {
      const name = driveOf(own) === driveOf({}) ? "intact" : `${own.name}, intact`;
      return (
        runs.push({
          ...intact,
          name,
          phases: phasesOfRun(model, phases, { drive: own.drive }),
          baseline: runs.length,
        }) - 1
      );
    };
    (runs[at] as ExperimentRun).baseline = isIntact(at) ? at : baselines.getOrInsertComputed(driveOf(own), addIntact);
  }
  const controls = asked.flatMap(({ matched_control }, at) =>
    matched_control
      ? beneath(["runs", at, "matched_control"], () => controlFor(runs[at] as ExperimentRun, context))
      : [],
  );
  return runs.length > 0 ? [...runs, ...controls] : [{ ...intact, name: "intact" }];
}
