// An experiment's results as tables, for the terminal and the report.

import { formatEstimate, formatP, formatUnits } from "../../stats/format.js";
import type { Choice, ExperimentResult, Measures, OverTrials } from "./summary.js";

const MOST_NAMED = 6;

type Ends = Pick<OverTrials, "mean" | "low" | "high">;

const figure = (value: number) => value.toLocaleString("en-US", { maximumFractionDigits: 2, signDisplay: "negative" });

const withInterval = (own: Ends) =>
  own.low !== null && own.low === own.high ? figure(own.mean) : formatEstimate(own, figure);

export const effectOf = ({ lesion_effect, lesion_effect_interval: ends }: Measures): Ends => ({
  mean: lesion_effect,
  low: ends?.[0] ?? null,
  high: ends?.[1] ?? null,
});

export const unitsOf = ({ unit, trials }: ExperimentResult) => formatUnits({ unit, units: trials });

export const legendOf = (result: ExperimentResult) =>
  `Means over ${unitsOf(result)}, with 95% intervals. A figure without one is the same in every trial.`;

const some = (names: readonly string[]) =>
  names.slice(0, MOST_NAMED).join(", ") +
  (names.length > MOST_NAMED ? ` and ${figure(names.length - MOST_NAMED)} more` : "");

function describeChoice({ silence, ablate, types, edges }: Choice): string {
  const pairs = edges.pre.map((pre, at) => `${pre} → ${edges.post[at]}`);
  return Object.entries({ silenced: silence, ablated: ablate, "of type": types, edges: pairs })
    .flatMap(([label, names]) => (names.length > 0 ? `${label} ${some(names)}` : []))
    .join("; ");
}

/** Each starts with its headings, and says how many of its columns are text. */
export function tablesOf({ runs, readout_neurons }: ExperimentResult): { rows: string[][]; labels: number }[] {
  const read = (...cells: string[]) => (readout_neurons > 0 ? cells : []);
  const headings = ["spikes", "active neurons", ...read("readout spikes", "lesion effect", "p (Holm)")];
  const cellsOf = (own: Measures) => [
    withInterval(own.spike_count),
    figure(own.active_neurons),
    ...read(withInterval(own.readout_spikes), withInterval(effectOf(own)), formatP(own.lesion_effect_p_holm)),
  ];
  const hasPhases = (runs[0]?.phases.length ?? 0) > 1;
  const byPhase = runs.flatMap((run) => run.phases.map((phase) => [run.name, phase.name, ...cellsOf(phase)]));
  const overall = runs.map((run) => [run.name, ...cellsOf(run)]);
  const choices = runs.flatMap(({ name, lesioned, phases }) =>
    (lesioned.chosen ?? []).map((choice) => [
      choice.from_phase > 0 ? `${name}, from ${phases[choice.from_phase]?.name}` : name,
      describeChoice(choice),
    ]),
  );
  return [
    ...(hasPhases ? [{ rows: [["run", "phase", ...headings], ...byPhase], labels: 2 }] : []),
    { rows: [[hasPhases ? "run, over all phases" : "run", ...headings], ...overall], labels: 1 },
    ...(choices.length > 0 ? [{ rows: [["control", "lesioned"], ...choices], labels: 2 }] : []),
  ];
}
