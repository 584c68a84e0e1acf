// A finished folder of format 1. It has no copy of its graph, and its summary pools the phases, so today's results are
// worked out from its spikes.

import { join } from "node:path";
import { SalticidError } from "../../errors.js";
import { labelOf } from "../../spiking/graph.js";
import { type Selector, select, withRole } from "../../spiking/selector.js";
import type { Manifest } from "../../store/manifest.js";
import { changeSinceFormat1, choosesOthers, labelsChooseMore } from "./changes.js";
import { type Description, readSummary } from "./description.js";
import { designOf, type RunDesign } from "./design.js";
import { type Experiment, resolveExperiment } from "./experiment.js";
import { RATES_FILE } from "./layout.js";
import { recount } from "./recount.js";
import type { ExperimentResult, Measures } from "./result.js";
import { readColumns, readSpikes } from "./tables.js";

/** The experiment, or why it cannot be played here. */
export function resolveFormat1(folder: string, { config, graph_digest }: Description): Experiment | string {
  try {
    const experiment = resolveExperiment(config, folder, { edgesFromAnyCell: true });
    return experiment.graph.digest === graph_digest ? experiment : `${config.snapshot} is now another graph`;
  } catch (error) {
    if (!(error instanceof SalticidError)) throw error;
    return error.code === "BAD_CONFIG"
      ? `the experiment is now refused (${error.message})`
      : `format 1 keeps no copy of its graph, and that cannot be read (${error.message})`;
  }
}

/** The readout's neurons that spiked, by the labels in the rates' file, if those suffice to choose them. */
async function readoutInRates(folder: string, { config }: Description): Promise<Int32Array> {
  const columns = await readColumns(join(folder, RATES_FILE));
  const rowOf = new Map((columns.neuron as number[] | undefined)?.map((neuron, row) => [neuron, row]));
  const neurons = Int32Array.from(rowOf.keys()).sort();
  const column = <T>(name: string) =>
    Array.from(neurons, (neuron) => columns[name]?.[rowOf.get(neuron) as number] as T);
  const labels = Object.fromEntries(["name", "type", "role"].map((name) => [name, labelOf(column<string>(name))]));
  const spiked = { ids: BigUint64Array.from(column<bigint>("id")), labels };
  // A neuron that never spiked is not there to be found, and adds nothing.
  const find = (selector: typeof config.readout) => {
    try {
      return [...(selector === undefined ? withRole(spiked, "motor") : select(spiked, selector as Selector))];
    } catch (error) {
      if (error instanceof SalticidError) return [];
      throw error;
    }
  };
  const found = Array.isArray(config.readout) ? config.readout.flatMap(find) : find(config.readout);
  return Int32Array.from(found, (at) => neurons[at] as number);
}

function phasesIn({ config }: Description): RunDesign["phases"] {
  if ("tau_ms" in config)
    return [{ name: "all", start: 0, seconds: (config.steps * config.dt_ms) / 1000, fixed: true }];
  const phases = config.phases ?? [{ ...config, name: "all" }];
  const fixed = phases.every(({ drive, reinforce }) => !reinforce && drive.every(({ rate_hz }) => rate_hz === 0));
  let end = 0;
  return phases.map(({ name, steps = config.steps as number }) => {
    end += steps;
    return { name, start: end - steps, seconds: (steps * config.parameters.dt_ms) / 1000, fixed };
  });
}

const readoutMeans = ({ runs }: Pick<ExperimentResult, "runs">) =>
  String(runs.flatMap(({ phases }) => phases.map(({ readout_spikes }) => readout_spikes.mean.toPrecision(12))));

const UNKNOWN = { sd: null, low: null, high: null, method: "too few" } as const;

/** Where the readout's spikes cannot be told from the others, only the stored means are known. */
function keepStoredMeans(runs: ExperimentResult["runs"], stored: ExperimentResult, intact: number): void {
  const measuresOf = (of: ExperimentResult["runs"], run: number) => [of[run], ...(of[run]?.phases ?? [])] as Measures[];
  const unharmed = measuresOf(stored.runs, intact);
  for (const run of runs.keys()) {
    const held = measuresOf(stored.runs, run);
    for (const [at, measures] of measuresOf(runs, run).entries()) {
      const mean = held[at]?.readout_spikes.mean ?? 0;
      measures.readout_spikes = { ...measures.readout_spikes, mean, ...UNKNOWN };
      measures.lesion_effect = (unharmed[at]?.readout_spikes.mean ?? 0) - mean;
      measures.lesion_effect_interval = measures.lesion_effect_p_holm = null;
    }
  }
}

/** `playable` is the experiment, or why it cannot be played. `unchecked` says why the stored readout cannot be checked, if so. */
export async function readFormat1(
  folder: string,
  manifest: Manifest,
  description: Description,
  playable = resolveFormat1(folder, description),
) {
  const stored = readSummary(folder);
  const experiment = typeof playable === "string" ? undefined : playable;
  const today = experiment && designOf(experiment);
  const baseline = stored.runs.findIndex(({ lesioned }) => lesioned.silenced + lesioned.ablated + lesioned.edges === 0);
  const phases = today?.[0]?.phases ?? phasesIn(description);
  const readout = today?.[0]?.readout ?? (await readoutInRates(folder, description));
  const design = stored.runs.map(({ name, matches, lesioned }, run): RunDesign => {
    const own = experiment && !choosesOthers(experiment) ? today?.[run]?.facts.lesioned : undefined;
    // Format 1 spared the neurons of every phase from the start, which is today's last choice.
    const chosen = own?.chosen?.slice(-1).map((choice) => ({ ...choice, from_phase: 0 }));
    const facts = {
      name,
      baseline: stored.runs[baseline]?.name ?? name,
      matches,
      lesioned: { ...lesioned, ...(chosen && { chosen }) },
    };
    return { baseline, populations: [], ...today?.[run], facts, neurons: stored.neurons, phases, readout };
  });
  const summariser = await recount({ folder, manifest, stored, design, readPart: readSpikes });
  const counted = summariser.results();
  const readout_neurons = experiment && labelsChooseMore(experiment.graph) ? readout.length : stored.readout_neurons;
  let unchecked: string | undefined;
  if (readout_neurons !== stored.readout_neurons)
    unchecked = `the readout was counted again over ${readout_neurons} neurons, not the stored ${stored.readout_neurons}, since a role now chooses every neuron that has it`;
  else if (
    !today &&
    stored.readout_neurons > 0 &&
    (readout.length === 0 || readoutMeans(counted) !== readoutMeans(stored))
  ) {
    keepStoredMeans(counted.runs, stored, baseline);
    unchecked =
      "the readout's neurons cannot be told without the graph, so its means are as stored, and have no intervals";
  }
  const notes = unchecked ? [unchecked] : [];
  const changes = new Set(experiment?.runs.flatMap((_, run) => changeSinceFormat1(experiment, run) ?? []));
  for (const change of changes)
    notes.push(
      `these spikes are salticid ${stored.provenance.salticid}'s, and may differ from today's, since ${change}`,
    );
  for (const [at, run] of counted.runs.entries()) {
    // Each trial's multiplier was not stored, and trials that happened to agree gave an interval of no width.
    const held = stored.runs[at]?.mean_multiplier ?? null;
    const unsound = held?.low === null || (held?.low === held?.high && !phases.every(({ fixed }) => fixed));
    const [n, method] = [stored.trials, held?.low === held?.high ? ("exact" as const) : ("student_t" as const)];
    run.mean_multiplier = held && { ...held, n, sd: null, unit: "trial", units: n, method, ...(unsound && UNKNOWN) };
  }
  const result: ExperimentResult = { ...stored, unit: "trial", readout_neurons, ...counted, notes };
  return { result, stored, totals: summariser.totals, playable, unchecked };
}
