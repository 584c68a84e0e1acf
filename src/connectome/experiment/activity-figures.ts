// The figures of a report that come from a folder's tables: rasters and voltage traces of first trials.

import { join } from "node:path";
import { figure, type Html } from "../../report/html.js";
import { COLOURS } from "../../report/svg.js";
import type { Description } from "./description.js";
import { partName, partsAmong, RATES_FILE, TRACES_FILE } from "./layout.js";
import { rasterPlot, type Timeline, tracePlot } from "./plots.js";
import type { ExperimentResult } from "./result.js";
import { readColumns } from "./tables.js";

export const MOST_RUNS_DRAWN = 6;
const MOST_DOTS = 4000;
/** Along a trace's time axis. Each keeps its lowest and highest voltage, so no spike is lost. */
const TRACE_BINS = 500;

/** Of the experiment without its grid, or for as long as the data go on. */
function timelineOf({ config }: Description, last: number): Timeline {
  if ("tau_ms" in config) return { end: Math.max(last, config.steps * config.dt_ms), phases: [] };
  let end = 0;
  const phases = (config.phases ?? [{ name: "all" }]).map(
    ({ name, steps = config.steps ?? 0 }: { name: string; steps?: number | undefined }) => {
      const start = end;
      end += steps * config.parameters.dt_ms;
      return { name, start };
    },
  );
  return end >= last ? { end, phases } : { end: last, phases: [] };
}

const keyTo = ({ phases }: Timeline) =>
  phases.length > 1
    ? ` The phases are ${phases
        .slice(0, 12)
        .map(({ name }, at) => `${at + 1}. ${name}`)
        .join("; ")}${phases.length > 12 ? ", and more" : ""}.`
    : "";

/** Evenly over the whole trial. */
async function someSpikes(folder: string, files: string[], run: number, expected: number) {
  const place = { run, trial: 0 };
  const every = Math.max(1, Math.ceil(expected / MOST_DOTS));
  const spikes: { time_ms: number; neuron: number }[] = [];
  let seen = 0;
  for (const from of partsAmong(files)(place)) {
    const { time_ms = [], neuron = [] } = await readColumns(join(folder, partName(place, from)), ["time_ms", "neuron"]);
    // By a hash, since every nth spike of a regular pattern could be one neuron's.
    for (const [at, time] of time_ms.entries())
      if ((Math.imul(seen++, 0x9e3779b1) >>> 0) / 2 ** 32 < 1 / every)
        spikes.push({ time_ms: time as number, neuron: neuron[at] as number });
  }
  return { spikes, every };
}

export async function rasters(
  folder: string,
  files: string[],
  { runs }: ExperimentResult,
  description: Description,
): Promise<Html[]> {
  const shown = await Promise.all(
    runs.slice(0, MOST_RUNS_DRAWN).map((own, run) => someSpikes(folder, files, run, own.spike_count.mean)),
  );
  const all = shown.flatMap(({ spikes }) => spikes);
  if (all.length === 0) return [];
  const { neuron = [], type = [] } = await readColumns(join(folder, RATES_FILE), ["neuron", "type"]);
  const typeOf = new Map(neuron.map((own, row) => [own, type[row] as string]));
  const active = [...new Set(all.map((spike) => spike.neuron))].sort((a, b) => a - b);
  const groups = [...Map.groupBy(active, (own) => typeOf.get(own) || "no type")];
  const rowOf = new Map(groups.flatMap(([, members]) => members).map((own, row) => [own, row]));
  const timeline = timelineOf(
    description,
    all.reduce((last, { time_ms }) => Math.max(last, time_ms), 0),
  );
  return Promise.all(
    shown.map(({ spikes, every }, run) => {
      const dots = spikes.map((spike) => ({ time_ms: spike.time_ms, row: rowOf.get(spike.neuron) as number }));
      const plot = rasterPlot(
        dots,
        groups.map(([name, { length }]) => [name, length]),
        timeline,
      );
      const thinning = every > 1 ? `, of which one in ${every} is drawn` : "";
      return figure(
        plot,
        `${runs[run]?.name}: the first trial's spikes${thinning}. Active neurons are rows, in bands by type.${keyTo(timeline)}`,
      );
    }),
  );
}

export async function traces(folder: string, description: Description): Promise<Html[]> {
  const {
    run = [],
    time_ms = [],
    id = [],
    v_mv = [],
  } = await readColumns(join(folder, TRACES_FILE), ["run", "time_ms", "id", "v_mv"]);
  const timeline = timelineOf(
    description,
    time_ms.reduce((last: number, time) => Math.max(last, time as number), 0),
  );
  const [times, voltages] = [time_ms as number[], v_mv as number[]];
  const byRun = [...Map.groupBy(run.keys(), (row) => run[row])].slice(0, MOST_RUNS_DRAWN);
  return Promise.all(
    byRun.map(([name, rows]) => {
      const byNeuron = [...Map.groupBy(rows, (row) => `neuron ${id[row]}`)];
      const values = byNeuron.slice(0, COLOURS.length).flatMap(([neuron, own]) =>
        [
          ...Map.groupBy(own, (row) => Math.floor((TRACE_BINS * (times[row] as number)) / timeline.end)).values(),
        ].flatMap((bin) => {
          const sorted = bin.toSorted((a, b) => (voltages[a] as number) - (voltages[b] as number));
          return [...new Set([sorted[0], sorted.at(-1)] as number[])].map((row) => ({
            neuron,
            time_ms: times[row] as number,
            v_mv: voltages[row] as number,
          }));
        }),
      );
      const which = byNeuron.length > COLOURS.length ? ` of the first ${COLOURS.length} traced neurons` : "";
      return figure(tracePlot(values, timeline), `${name}: the first trial's voltages${which}.${keyTo(timeline)}`);
    }),
  );
}
