// An experiment's results as text, for the terminal and the report.

import { formatCounted, formatEstimate, formatP, formatUnits } from "../../stats/format.js";
import type { NamedLesion } from "../lesions.js";
import { HIT_RATE } from "../screen/findings.js";
import type { ExperimentResult, LesionEffect, Measures, OverTrials, RunResult, ScreenEntry } from "./result.js";

const MOST_NAMED = 6;

type Ends = Pick<OverTrials, "mean" | "low" | "high">;

/** It starts with its headings, and says how many of its columns are text. */
export interface TextTable {
  rows: string[][];
  labels: number;
}

const figure = (value: number) => value.toLocaleString("en-US", { maximumFractionDigits: 2, signDisplay: "negative" });

const withInterval = (own: Ends) =>
  own.low !== null && own.low === own.high ? figure(own.mean) : formatEstimate(own, figure);

export const effectOf = ({
  lesion_effect,
  lesion_effect_interval: ends,
}: Omit<LesionEffect, "lesion_effect_p_holm">): Ends => ({
  mean: lesion_effect,
  low: ends?.[0] ?? null,
  high: ends?.[1] ?? null,
});

export const unitsOf = ({ unit, trials }: ExperimentResult) => formatUnits({ unit, units: trials });

export const legendOf = (result: ExperimentResult) =>
  `Means over ${unitsOf(result)}, with 95% intervals. A figure without one is the same in every trial. ` +
  "A lesion effect is the intact run's readout spikes less the changed one's, so a negative one is a gain.";

const some = (names: readonly string[]) =>
  names.slice(0, MOST_NAMED).join(", ") +
  (names.length > MOST_NAMED ? ` and ${figure(names.length - MOST_NAMED)} more` : "");

function describeLesion({ silence, ablate, types, edges }: NamedLesion): string {
  const pairs = edges.pre.map((pre, at) => `${pre} → ${edges.post[at]}`);
  return Object.entries({ silenced: silence, ablated: ablate, "of type": types, edges: pairs })
    .flatMap(([label, names]) => (names.length > 0 ? `${label} ${some(names)}` : []))
    .join("; ");
}

const tableOf = (headings: string[], rows: string[][], labels: number): TextTable[] =>
  rows.length > 0 ? [{ rows: [headings, ...rows], labels }] : [];

function readoutTable(runs: readonly RunResult[]): TextTable[] {
  const isSeveral = (runs[0]?.readouts.length ?? 0) > 1;
  const rows = runs.flatMap(({ name, readouts }) =>
    readouts.map((own) => [
      name,
      `${own.name} (${figure(own.neurons)})`,
      withInterval(own.rate_hz),
      ...(isSeveral ? [withInterval(effectOf(own)), formatP(own.lesion_effect_p_holm)] : []),
    ]),
  );
  return tableOf(
    ["run", "population (neurons)", "rate (Hz)", ...(isSeveral ? ["lesion effect", "p (Holm)"] : [])],
    rows,
    2,
  );
}

function controlTables(runs: readonly RunResult[]): TextTable[] {
  const choices = runs.flatMap(({ name, lesioned, phases }) =>
    (lesioned.chosen ?? []).map((choice) => [
      choice.from_phase > 0 ? `${name}, from ${phases[choice.from_phase]?.name}` : name,
      describeLesion(choice),
    ]),
  );
  const distributions = runs.flatMap(({ name, lesion_effect, null_distribution: own }) => {
    const effects = own?.controls.map((control) => control.lesion_effect).sort((a, b) => a - b) ?? [];
    const range =
      effects.length > 0
        ? `${figure(effects[0] as number)} to ${figure(effects.at(-1) as number)}`
        : "too few are alike";
    return own ? [[name, figure(lesion_effect), figure(own.draws), range, formatP(own.p)]] : [];
  });
  return [
    ...tableOf(["control", "lesioned"], choices, 2),
    ...tableOf(["run", "lesion effect", "drawn controls", "their effects", "p"], distributions, 1),
  ];
}

export function tablesOf({ runs, readout_neurons }: ExperimentResult): TextTable[] {
  const read = (...cells: string[]) => (readout_neurons > 0 ? cells : []);
  const compared = (...cells: string[]) => (runs.some(({ name, baseline }) => name !== baseline) ? read(...cells) : []);
  const headings = ["spikes", "active neurons", ...read("readout spikes"), ...compared("lesion effect", "p (Holm)")];
  const cellsOf = (own: Measures) => [
    withInterval(own.spike_count),
    figure(own.active_neurons),
    ...read(withInterval(own.readout_spikes)),
    ...compared(withInterval(effectOf(own)), formatP(own.lesion_effect_p_holm)),
  ];
  const hasPhases = (runs[0]?.phases.length ?? 0) > 1;
  const byPhase = hasPhases
    ? runs.flatMap((run) => run.phases.map((phase) => [run.name, phase.name, ...cellsOf(phase)]))
    : [];
  return [
    ...tableOf(["run", "phase", ...headings], byPhase, 2),
    ...tableOf(
      [hasPhases ? "run, over all phases" : "run", ...headings],
      runs.map((run) => [run.name, ...cellsOf(run)]),
      1,
    ),
    ...readoutTable(runs),
    ...controlTables(runs),
  ];
}

export function typeTable({ types }: RunResult, most: number): TextTable[] {
  const rows = types
    .slice(0, most)
    .map((own) => [
      own.type,
      figure(own.neurons),
      figure(own.active_neurons),
      withInterval({ ...own, mean: own.rate_hz }),
    ]);
  return tableOf(["type", "neurons", "active", "rate (Hz)"], rows, 1);
}

/** With its run, if several were screened. */
export function entryNamer({ screen = [] }: ExperimentResult) {
  const isSeveral = screen.some(({ run }) => run !== screen[0]?.run);
  return ({ name, type, run }: ScreenEntry) =>
    `${name}${type && type !== name ? ` (${type})` : ""}${isSeveral ? `, in ${run}` : ""}`;
}

export function screenTable(result: ExperimentResult, most: number): TextTable[] {
  const nameOf = entryNamer(result);
  const rows = (result.screen ?? [])
    .slice(0, most)
    .map((own) => [
      nameOf(own),
      figure(own.neurons),
      figure(own.rate_hz),
      own.trials_played > 0 ? withInterval(effectOf(own)) : "never fired",
      formatP(own.q),
      own.hit ? "hit" : "",
    ]);
  const heading = result.screened?.action === "activate" ? "activated" : "silenced";
  return tableOf([heading, "neurons", "intact rate (Hz)", "lesion effect", "q", ""], rows, 1);
}

export function describeScreen(result: ExperimentResult): string | undefined {
  const { screen, screened } = result;
  if (!screen || !screened) return undefined;
  const tried = `${formatCounted(screen.length, screened.by === "neuron" ? "neuron" : `${screened.by} group`)} ${screened.action}d in turn`;
  if (screened.shard) return `Shard ${screened.shard} has ${tried}. Merge the shards to find the hits.`;
  const hits = screen.filter(({ hit }) => hit).map(entryNamer(result));
  const where = screened.phase === null ? "" : ` in the phase ${screened.phase}`;
  return `Of ${tried}, ${figure(hits.length)} changed the readout${where} at a false discovery rate of ${100 * HIT_RATE}%${hits.length > 0 ? `: ${some(hits)}` : ""}.`;
}
