// The figures of an experiment's report, as Vega-Lite specifications.

import { dotPlot, linePlot } from "../../report/plots.js";
import { COLOURS, colourBy } from "../../report/svg.js";
import { LINE_PX, wrap } from "../../report/text.js";
import type { ExperimentResult, RunResult } from "./result.js";
import { effectOf, entryNamer } from "./results.js";

const EFFECT = "Lesion effect (readout spikes lost)";
const WIDTH = 540;
const TYPE_LABEL_PX = 120;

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

/** One for each population. */
export function curvePlots(runs: readonly RunResult[], key: string): { population: string; spec: object[] }[] {
  return (runs[0]?.readouts ?? []).map(({ name: population }, position) => {
    const points = runs.map(({ series: line = "", grid = {}, readouts }) => ({
      line,
      panel: Object.entries(grid)
        .flatMap(([own, value]) => (own === key ? [] : `${own}=${value}`))
        .join(", "),
      x: grid[key] as number,
      ...readouts[position]?.rate_hz,
    }));
    return { population, spec: linePlot(points, { x: { title: key }, y: { title: "Rate (Hz)" } }) };
  });
}

export function screenPlot(result: ExperimentResult, most: number): object[] {
  const nameOf = entryNamer(result);
  const values = (result.screen ?? [])
    .slice(0, most)
    .map((own, at) => ({ name: `${at + 1}. ${nameOf(own)}`, ...effectOf(own), isFaint: !own.hit }));
  return dotPlot([{ title: EFFECT, values }], true);
}

/** Each lesion's effect among those of its drawn controls. */
export function nullPlot(runs: readonly RunResult[]): object[] {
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

function shortened(name: string): string {
  const [first, second] = wrap(name, TYPE_LABEL_PX);
  return second ? `${first}…` : name;
}

/** `groups` are the rows' types, from the top, each with its number of rows. */
export function rasterPlot(
  spikes: readonly { time_ms: number; row: number }[],
  groups: readonly [string, number][],
  timeline: Timeline,
): object {
  const rows = groups.reduce((total, [, count]) => total + count, 0);
  const height = Math.min(260, Math.max(60, LINE_PX * 1.2 * groups.length, 3 * rows));
  const labels: Record<number, string> = {};
  let [first, last] = [0, Number.NEGATIVE_INFINITY];
  const bands = groups.map(([type, count]) => {
    const middle = first + count / 2;
    if (((middle - last) / rows) * height >= LINE_PX) [labels[middle], last] = [shortened(type), middle];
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
      color: colourBy("neuron", [...new Set(values.map(({ neuron }) => neuron))]),
    },
  };
  return { width: WIDTH, height: 140, layer: [line, ...phaseLayers(timeline)] };
}
