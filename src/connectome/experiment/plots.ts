// The figures of an experiment's report, as Vega-Lite specifications.

import { COLOURS, dotPlot } from "../../report/plots.js";
import type { ExperimentResult, RunResult } from "./result.js";
import { effectOf, entryNamer } from "./results.js";

const EFFECT = "Lesion effect (readout spikes lost)";
const WIDTH = 560;
const ROW_LABEL_PX = 13;

export const effectsPlot = (runs: readonly RunResult[]) =>
  dotPlot(
    [
      {
        title: EFFECT,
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

/** The grid's key with the most values that are all numbers, if there is one. */
export function curveKeyOf(runs: readonly RunResult[]): string | undefined {
  const valuesOf = (key: string) => new Set(runs.map(({ grid }) => grid?.[key]));
  return Object.keys(runs[0]?.grid ?? {})
    .filter((key) => valuesOf(key).size > 1 && [...valuesOf(key)].every((value) => typeof value === "number"))
    .sort((a, b) => valuesOf(b).size - valuesOf(a).size)[0];
}

/** One for each population, and for each set of as many lines as there are colours. */
export function curvePlots(runs: readonly RunResult[], key: string): { population: string; spec: object }[] {
  const lineOf = ({ series, grid = {} }: RunResult) =>
    [series, ...Object.entries(grid).flatMap(([own, value]) => (own === key ? [] : `${own}=${value}`))].join(", ");
  const lines = [...Map.groupBy(runs, lineOf)];
  const sets = Map.groupBy(lines, (_, at) => Math.floor(at / COLOURS.length));
  return (runs[0]?.readouts ?? []).flatMap(({ name: population }, position) =>
    [...sets.values()].map((set) => {
      const values = set.flatMap(([line, own]) =>
        own.map(({ grid, readouts }) => ({ line, x: grid?.[key], ...readouts[position]?.rate_hz })),
      );
      const y = (field: string) => ({ field, type: "quantitative", title: "Rate (Hz)" });
      const colour = {
        field: "line",
        type: "nominal",
        title: null,
        sort: set.map(([line]) => line),
        ...(lines.length === 1 && { legend: null }),
      };
      const spec = {
        data: { values },
        width: WIDTH,
        height: 220,
        encoding: { x: { field: "x", type: "quantitative", title: key, scale: { zero: false } }, color: colour },
        layer: [
          { mark: { type: "line", point: true }, encoding: { y: y("mean") } },
          { mark: "rule", encoding: { y: y("low"), y2: { field: "high" } } },
        ],
      };
      return { population, spec };
    }),
  );
}

export function screenPlot(result: ExperimentResult, most: number): object {
  const nameOf = entryNamer(result);
  const values = (result.screen ?? [])
    .slice(0, most)
    .map((own, at) => ({ name: `${at + 1}. ${nameOf(own)}`, ...effectOf(own), isFaint: !own.hit }));
  return dotPlot([{ title: EFFECT, values }], true);
}

/** Each lesion's effect among those of its drawn controls. */
export function nullPlot(runs: readonly RunResult[]): object {
  const values = runs.flatMap(({ name, lesion_effect, null_distribution }) => [
    ...(null_distribution?.controls ?? []).map((own) => ({ name, mean: own.lesion_effect, isFaint: true })),
    { name, mean: lesion_effect },
  ]);
  return dotPlot([{ title: EFFECT, values }], true);
}

export interface Timeline {
  /** In ms. */
  end: number;
  phases: { name: string; start: number }[];
}

const timeAxis = (end: number) => ({
  field: "time_ms",
  type: "quantitative",
  title: "Time (ms)",
  scale: { domain: [0, end], nice: false },
});

/** Phases are numbered, as their names may be longer than they are. A number that would crowd the last is left out. */
function phaseLayers({ end, phases }: Timeline): object[] {
  let last = Number.NEGATIVE_INFINITY;
  const values = phases.map(({ start }, at) => {
    const hasRoom = ((start - last) / end) * WIDTH > 30 && (1 - start / end) * WIDTH > 30;
    if (hasRoom) last = start;
    return { time_ms: start, number: hasRoom ? String(at + 1) : "" };
  });
  const encoding = { x: timeAxis(end) };
  if (phases.length < 2) return [];
  return [
    { data: { values }, mark: { type: "rule", color: COLOURS[1] }, encoding },
    {
      data: { values },
      mark: { type: "text", align: "left", dx: 3, y: -8, fontSize: 11 },
      encoding: { ...encoding, text: { field: "number" } },
    },
  ];
}

/** `groups` are the rows' types, from the top, each with its number of rows. */
export function rasterPlot(
  spikes: readonly { time_ms: number; row: number }[],
  groups: readonly [string, number][],
  timeline: Timeline,
): object {
  const rows = groups.reduce((total, [, count]) => total + count, 0);
  const height = Math.min(260, Math.max(60, ROW_LABEL_PX * 1.4 * groups.length, 3 * rows));
  const labels: Record<number, string> = {};
  let [first, last] = [0, Number.NEGATIVE_INFINITY];
  const bands = groups.map(([type, count]) => {
    const middle = first + count / 2;
    if (((middle - last) / rows) * height >= ROW_LABEL_PX * 1.2) [labels[middle], last] = [type, middle];
    first += count;
    return { top: first - count, bottom: first };
  });
  const y = { type: "quantitative", scale: { domain: [0, rows], reverse: true, nice: false } };
  const axis = {
    title: null,
    grid: false,
    values: Object.keys(labels).map(Number),
    labelExpr: `${JSON.stringify(labels)}[datum.value]`,
    labelOverlap: false,
  };
  return {
    width: WIDTH,
    height,
    layer: [
      {
        data: { values: bands.filter((_, at) => at % 2 === 0) },
        mark: { type: "rect", color: "#f1f1f1", aria: false },
        encoding: { y: { ...y, field: "top", axis }, y2: { field: "bottom" } },
      },
      {
        data: { values: spikes.map(({ time_ms, row }) => ({ time_ms, row: row + 0.5 })) },
        mark: { type: "square", size: rows > 30 ? 3 : 14, color: "#1c1c1c", opacity: 1, aria: false },
        encoding: { x: timeAxis(timeline.end), y: { ...y, field: "row", axis } },
      },
      ...phaseLayers(timeline),
    ],
  };
}

export function tracePlot(
  values: readonly { time_ms: number; v_mv: number; neuron: string }[],
  timeline: Timeline,
): object {
  const line = {
    data: { values },
    mark: { type: "line", strokeWidth: 1, aria: false },
    encoding: {
      x: timeAxis(timeline.end),
      y: { field: "v_mv", type: "quantitative", title: "Voltage (mV)", scale: { zero: false } },
      color: { field: "neuron", type: "nominal", title: null },
    },
  };
  return { width: WIDTH, height: 140, layer: [line, ...phaseLayers(timeline)] };
}
