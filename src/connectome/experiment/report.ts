// An experiment's report: what was run and found, curves, a screen's hits, and first trials.

import { facts, figure, type Html, html, opening, table } from "../../report/html.js";
import { formatCounted } from "../../stats/format.js";
import { HIT_RATE } from "../screen/findings.js";
import { MOST_RUNS_DRAWN, rasters, traces } from "./activity-figures.js";
import type { Description } from "./description.js";
import { readResults } from "./folder.js";
import { SCREEN_FILE, TRACES_FILE, TYPES_FILE } from "./layout.js";
import { curveKeyOf, curvePlots, effectsPlot, nullPlot, screenPlot } from "./plots.js";
import type { ExperimentResult } from "./result.js";
import { describeScreen, legendOf, screenTable, type TextTable, tablesOf, typeTable, unitsOf } from "./results.js";

const MOST = { plotted: 30, tabled: 200, types: 20, named: 5 };

const tables = (all: readonly TextTable[]) =>
  all.map(({ rows: [headings = [], ...rows], labels }) => table(headings, rows, labels > 1 ? "labelled" : "figures"));

export function provenanceSection({ provenance, digest }: Pick<ExperimentResult, "provenance" | "digest">): Html {
  const values = {
    Graph: JSON.stringify(provenance.graph),
    "Graph digest": provenance.graph_digest,
    "Config hash": provenance.config_hash,
    Digest: digest,
    Software: `salticid ${provenance.salticid} on Node ${provenance.node}`,
  };
  const rows = Object.entries(values).map(([name, value]) => [name, html`<code>${value}</code>`]);
  return html`<h2>Provenance</h2>${facts(Object.fromEntries(rows))}`;
}

/** The keys that say what was done, as they were written. */
function settingsOf({ config }: Description): Html {
  const { drive, stimuli, phases, grid, screen, readout, learning, parameters } = config as Record<string, unknown>;
  const rows = Object.entries({ drive, stimuli, phases, readout, grid, screen, learning, parameters }).flatMap(
    ([key, value]) => {
      const text = JSON.stringify(value)?.replaceAll('"', "").replace(/[,:]/g, "$& ") ?? "[]";
      return text === "[]" ? [] : [[key, html`<code>${text.length > 600 ? `${text.slice(0, 600)}…` : text}</code>`]];
    },
  );
  return facts(Object.fromEntries(rows));
}

function findingsOf(result: ExperimentResult): string {
  const { runs } = result;
  const changed = runs.filter(({ name, baseline }) => name !== baseline);
  const isClear = ({ lesion_effect, lesion_effect_interval: ends, lesion_effect_p_holm: p }: (typeof runs)[number]) =>
    p === null ? ends !== null && lesion_effect !== 0 : p <= HIT_RATE;
  const clear = changed.filter(isClear).sort((a, b) => Math.abs(b.lesion_effect) - Math.abs(a.lesion_effect));
  const named = clear
    .slice(0, MOST.named)
    .map(
      ({ name, lesion_effect }) =>
        `${name} (${Math.abs(lesion_effect).toFixed(1)} ${lesion_effect > 0 ? "fewer" : "more"} spikes)`,
    );
  const rates = (runs[0]?.readouts ?? []).slice(0, MOST.named).map(({ name }, position) => {
    const means = runs
      .filter((run) => run.name === run.baseline)
      .map(({ readouts }) => readouts[position]?.rate_hz.mean ?? 0)
      .sort((a, b) => a - b);
    return `${name} fired at ${[...new Set([means[0], means.at(-1)].map((mean) => mean?.toFixed(1)))].join(" to ")} Hz`;
  });
  return [
    describeScreen(result),
    rates.length > 0 ? `Intact, ${rates.join(", and ")}.` : "There is no readout to judge by.",
    changed.length > 0 &&
      `Of ${formatCounted(changed.length, "changed run")}, ${clear.length} clearly altered the readout${named.length > 0 ? `: ${named.join("; ")}` : ""}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

async function screenSection(result: ExperimentResult): Promise<Html | false> {
  const { screen = [], screened } = result;
  if (screen.length === 0) return false;
  const caption = `The ${Math.min(MOST.plotted, screen.length)} largest effects, with 95% intervals over trials. Hits are blue, and the others grey.`;
  const rest = screen.length > MOST.tabled && !screened?.shard && html`<p>${SCREEN_FILE} has all ${screen.length}.</p>`;
  return html`<h2>Screen</h2>${await figure(screenPlot(result, MOST.plotted), caption)}${tables(screenTable(result, MOST.tabled))}${rest}`;
}

async function runFigures({ runs, readout_neurons }: ExperimentResult): Promise<Html[]> {
  const key = curveKeyOf(runs);
  const changed = runs.filter(({ name, baseline }) => name !== baseline && readout_neurons > 0);
  const drawn = runs.filter(({ null_distribution }) => null_distribution?.draws);
  return Promise.all([
    ...(key ? curvePlots(runs, key) : []).map(({ population, spec }) =>
      figure(spec, `The rate of ${population} against ${key}, with 95% intervals over trials.`),
    ),
    ...(changed.length > 0
      ? [
          figure(
            effectsPlot(changed),
            "The intact run's readout spikes less each run's, with 95% intervals over trials.",
          ),
        ]
      : []),
    ...(drawn.length > 0
      ? [figure(nullPlot(drawn), "Each lesion's effect in blue, among those of its drawn controls in grey.")]
      : []),
  ]);
}

export async function experimentPage(folder: string): Promise<{ title: string; body: Html }> {
  const { result, manifest, description } = await readResults(folder);
  const { title, runs, provenance } = result;
  const files = Object.keys(manifest.files);
  const busiest = runs
    .filter(({ name, baseline }) => name === baseline)
    .sort((a, b) => b.spike_count.mean - a.spike_count.mean)[0];
  const types = busiest ? tables(typeTable(busiest, MOST.types)) : [];
  const firstTrials = [
    ...(files.includes(TRACES_FILE) ? await traces(folder, description) : []),
    ...(await rasters(folder, files, result, description)),
  ];
  const run = `${formatCounted(runs.length, "run")} on ${formatCounted(result.neurons, "neuron")} and ${formatCounted(result.edges, "edge")}, ${runs.length > 1 ? "each " : ""}with ${unitsOf(result)} of ${result.simulated_seconds} s, from seed ${provenance.seed}. Runs with the same drive have the same kicks. The results concern the model, not an animal.`;
  const body = html`${opening(title, run, findingsOf(result))}
${(result.notes ?? []).map((note) => html`<p>Note: ${note}.</p>`)}
${await screenSection(result)}
<h2>Runs</h2>${await runFigures(result)}${tables(tablesOf(result))}<p>${legendOf(result)}</p>
${types.length > 0 && html`<h2>Cell types</h2><p>The fastest in ${busiest?.name}.${files.includes(TYPES_FILE) && ` ${TYPES_FILE} has all, by run and phase.`}</p>${types}`}
${firstTrials.length > 0 && html`<h2>First trials</h2>${runs.length > MOST_RUNS_DRAWN && html`<p>Of the first ${MOST_RUNS_DRAWN} runs.</p>`}${firstTrials}`}
<h2>Settings</h2>${settingsOf(description)}
${provenanceSection(result)}`;
  return { title, body };
}
