// An experiment's report: rasters, and what each lesion did.

import { join } from "node:path";
import { figure, type Html, html, table } from "../../report/html.js";
import { dotPlot } from "../../report/plots.js";
import { formatCount } from "../../stats/format.js";
import { readResults } from "./folder.js";
import { partName, partsAmong } from "./layout.js";
import { effectOf, legendOf, tablesOf, unitsOf } from "./results.js";
import { readColumns } from "./tables.js";

const MOST_RASTERS = 8;
const MOST_DOTS = 5000;

async function firstSpikes(folder: string, files: string[], run: number) {
  const place = { run, trial: 0 };
  const spikes: { time_ms: number; neuron: number }[] = [];
  for (const from of partsAmong(files)(place)) {
    if (spikes.length === MOST_DOTS) break;
    const { time_ms = [], neuron = [] } = await readColumns(join(folder, partName(place, from)), ["time_ms", "neuron"]);
    for (const [at, time] of time_ms.slice(0, MOST_DOTS - spikes.length).entries())
      spikes.push({ time_ms: time as number, neuron: neuron[at] as number });
  }
  return spikes;
}

export async function experimentPage(folder: string): Promise<{ title: string; body: Html }> {
  const { result, manifest } = await readResults(folder);
  const { title, runs, provenance } = result;
  const shown = await Promise.all(
    runs.slice(0, MOST_RASTERS).map((_, run) => firstSpikes(folder, Object.keys(manifest.files), run)),
  );
  // All are cut where the busiest runs out of dots, so that they can be compared.
  const end = Math.min(
    1000 * result.simulated_seconds,
    ...shown.map((spikes) => spikes[MOST_DOTS - 1]?.time_ms ?? Number.POSITIVE_INFINITY),
  );
  const rowOf = new Map(
    [...new Set(shown.flat().map(({ neuron }) => neuron))].sort((a, b) => a - b).map((neuron, row) => [neuron, row]),
  );
  const height = Math.min(200, 30 + 6 * rowOf.size);
  const raster = {
    vconcat: shown.map((spikes, run) => ({
      title: { text: runs[run]?.name, anchor: "start" },
      data: {
        values: spikes
          .filter(({ time_ms }) => time_ms <= end)
          .map(({ time_ms, neuron }) => ({ time_ms, row: rowOf.get(neuron) })),
      },
      width: 760,
      height,
      mark: { type: "square", size: rowOf.size > 30 ? 4 : 20, color: "#1c1c1c", opacity: 1, aria: false },
      encoding: {
        x: { field: "time_ms", type: "quantitative", title: "Time (ms)", scale: { domain: [0, end], nice: false } },
        y: {
          field: "row",
          type: "quantitative",
          title: "Active neuron",
          axis: { tickMinStep: 1, format: "d" },
          scale: { domain: [-0.5, rowOf.size - 0.5], nice: false },
        },
      },
    })),
  };
  const effects = dotPlot(
    [
      {
        title: "Lesion effect (readout spikes lost)",
        values: runs.flatMap(({ name, phases }) =>
          phases.map((phase, at) => ({
            name: phases.length > 1 ? `${name}: ${at + 1}. ${phase.name}` : name,
            ...effectOf(phase),
          })),
        ),
      },
    ],
    true,
  );
  const facts = {
    Graph: JSON.stringify(provenance.graph),
    "Graph digest": provenance.graph_digest,
    "Config hash": provenance.config_hash,
    "Digest of spikes": result.digest,
    Software: `salticid ${provenance.salticid} on Node ${provenance.node}`,
  };
  const body = html`<h1>${title}</h1>
<p>${formatCount(result.neurons)} neurons and ${formatCount(result.edges)} edges, for ${result.simulated_seconds} s in each of
${unitsOf(result)}, from seed ${provenance.seed}. Every run has the same kicks. The results concern the model, not an animal.</p>
${(result.notes ?? []).map((note) => html`<p>Note: ${note}.</p>`)}
<h2>Runs</h2>${runs.length > 1 && result.readout_neurons > 0 && (await figure(effects, "The intact run's readout spikes less each run's, with 95% intervals over trials."))}
${tablesOf(result).map(({ rows: [headings = [], ...rows] }) => table(headings, rows))}
<p>${legendOf(result)}</p>
<h2>Spikes</h2>${await figure(raster, `The first ${end.toFixed(1)} ms of the first trial, for up to ${MOST_RASTERS} runs. Rows are the neurons that spiked, by ascending id.`)}
<h2>Provenance</h2>${table(
    ["", ""],
    Object.entries(facts).map(([name, value]) => [name, html`<code>${value}</code>`]),
    "facts",
  )}`;
  return { title, body };
}
