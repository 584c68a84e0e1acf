// An experiment's results as tables, for the terminal and the report.

import type { ExperimentResult, OverTrials } from "./run.js";

const figure = (value: number) => value.toLocaleString("en-US", { maximumFractionDigits: 2 });
const withInterval = ({ mean, low, high }: OverTrials) =>
  figure(mean) + (low === null ? "" : ` [${figure(low)}, ${figure(high ?? low)}]`);

export const effectOf = ({
  lesion_effect,
  lesion_effect_interval: ends,
}: ExperimentResult["runs"][number]): OverTrials => ({
  mean: lesion_effect,
  low: ends?.[0] ?? null,
  high: ends?.[1] ?? null,
});

/** Each starts with its headings. */
export function tablesOf({ runs, readout_neurons }: ExperimentResult): string[][][] {
  const read = (...cells: string[]) => (readout_neurons > 0 ? cells : []);
  const overall = [
    ["run", "spikes", "active neurons", ...read("readout spikes", "lesion effect")],
    ...runs.map((run) => [
      run.name,
      withInterval(run.spike_count),
      figure(run.active_neurons),
      ...read(withInterval(run.readout_spikes), withInterval(effectOf(run))),
    ]),
  ];
  const phases = (runs[0]?.phases ?? []).map(({ name }, at) => [
    name,
    ...runs.map((run) => withInterval(run.phases[at]?.readout_spikes as OverTrials)),
  ]);
  return phases.length > 1 && readout_neurons > 0
    ? [overall, [["readout spikes in", ...runs.map(({ name }) => name)], ...phases]]
    : [overall];
}
