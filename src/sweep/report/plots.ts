// The report's plots, as Vega-Lite specifications drawn to SVG.

import * as vega from "vega";
import { compile, type TopLevelSpec } from "vega-lite";
import { type Label, nameOf, shortKey, VARIANT } from "../plan/axes.js";
import type { Plan } from "../plan/plan.js";
import { CAUSES_OF_DEATH } from "../rows.js";
import type { ConditionSummary } from "../summary.js";
import type { Metric } from "../tally.js";

type Axes = Plan["axes"];

export const METRIC_TITLES: Record<Metric, string> = {
  survival: "Survival",
  return: "Return",
  ticks: "Ticks lived",
  meals: "Meals",
  bites: "Bites",
  sightings: "Sightings",
  escapes: "Escapes",
  sleep_ticks: "Ticks asleep",
  night_shelter_share: "Night in shelter",
};

/** Okabe and Ito's colours, which stay apart for colour-blind readers. */
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000", "#999999"];

const CONFIG = {
  font: "Helvetica, Arial, sans-serif",
  view: { stroke: null },
  axis: {
    labelFontSize: 11,
    titleFontSize: 12,
    titleFontWeight: "normal",
    gridColor: "#ececec",
    domainColor: "#999",
    tickColor: "#999",
    labelLimit: 0,
  },
  legend: { labelFontSize: 11, titleFontSize: 12, titleFontWeight: "normal", labelLimit: 260, titleLimit: 400 },
  header: { labelFontSize: 11, labelFontWeight: "bold", title: null },
  range: { category: COLOURS },
};

// With no canvas to measure text on, Vega guesses half as wide again as Helvetica is.
Object.assign(Reflect.get(vega, "textMetrics"), {
  width: ({ fontSize = 11 }, text: unknown) => 0.54 * fontSize * String(text ?? "").length,
});

export async function drawSvg(spec: object): Promise<string> {
  const view = new vega.View(vega.parse(compile({ ...spec, config: CONFIG } as TopLevelSpec).spec), {
    renderer: "none",
  });
  return view.toSVG().finally(() => view.finalize());
}

/** A condition's levels on some of the axes. */
const nameOn = (axes: Axes, { labels }: ConditionSummary) =>
  nameOf(
    axes,
    axes.map(({ key }) => labels[key] ?? ""),
  );

const inOrder = <T>(values: T[]) => [...new Set(values)];

/** A line for each level of the axis that is compared along, and a panel for each setting of the others. */
export function survivalCurves(
  conditions: readonly ConditionSummary[],
  axes: Axes,
  compared: Axes[number] | undefined,
  maxTicks: readonly number[],
): object {
  const others = axes.filter((axis) => axis !== compared);
  const values = conditions.flatMap((condition, index) => {
    const { ticks_per_point, alive } = condition.survival_curve;
    const line = compared ? String(condition.labels[compared.key]) : condition.name;
    const panel = others.length > 0 ? nameOn(others, condition) : "";
    // With no deaths to size it, a long curve is one point.
    if (alive.length === 1) return [0, maxTicks[index] ?? 0].map((tick) => ({ line, panel, share: 1, tick }));
    return alive.flatMap((share, point) =>
      share === alive[point - 1] && point < alive.length - 1
        ? []
        : { line, panel, share, tick: Math.min(point * ticks_per_point, maxTicks[index] ?? 0) },
    );
  });
  const lines = inOrder(values.map(({ line }) => line));
  const panels = inOrder(values.map(({ panel }) => panel));
  const columns = panels.length <= 2 ? panels.length : panels.length % 4 === 0 ? 4 : 3;
  return {
    data: { values },
    width: 760 / columns,
    height: panels.length === 1 ? 280 : 140,
    mark: { type: "line", interpolate: "step-after", strokeWidth: 1.6 },
    encoding: {
      x: { field: "tick", type: "quantitative", title: "Tick", scale: { nice: false } },
      y: {
        field: "share",
        type: "quantitative",
        title: "Alive",
        axis: { format: "%", tickCount: 5 },
        scale: { domain: [0, 1] },
      },
      color: {
        field: "line",
        type: "nominal",
        title: compared && compared.key !== VARIANT ? shortKey(compared.key) : null,
        scale: { domain: lines, ...(lines.length > COLOURS.length && { scheme: "viridis" }) },
        legend: { orient: "top", columns: 6, symbolStrokeWidth: 3 },
      },
      ...(panels.length > 1 && { facet: { field: "panel", type: "nominal", sort: panels, columns } }),
    },
  };
}

export interface DotPanel {
  title: string;
  format?: string | undefined;
  values: { name: string; mean?: number | null; low?: number | null; high?: number | null }[];
}

/** A row for each condition: the mean or the paired effect, and its interval. */
export function intervalPlot(
  conditions: readonly ConditionSummary[],
  of: "metrics" | "effects",
  metrics: readonly Metric[],
): object {
  const panels = metrics.map((metric) => ({
    title: of === "effects" ? `Change in ${METRIC_TITLES[metric].toLowerCase()}` : METRIC_TITLES[metric],
    format: metric === "survival" ? (of === "effects" ? "+.3~%" : ".3~%") : undefined,
    values: conditions.map((condition) => ({ name: condition.name, ...condition[of]?.[metric] })),
  }));
  return dotPlot(panels, of === "effects");
}

/** Panels side by side, each with a dot and an interval on every row. Differences get a line at zero. */
export function dotPlot(panels: readonly DotPanel[], areDifferences = false): object {
  const panel = ({ title, format, values }: DotPanel, position: number) => {
    const names = values.map(({ name }) => name);
    const axis = { title, tickCount: 4, ...(format && { format }) };
    const y = {
      field: "name",
      type: "nominal",
      scale: { domain: names },
      axis: { title: null, grid: true, labels: position === 0, ticks: false, domain: false },
    };
    const x = (field: string) => ({ field, type: "quantitative", axis, scale: { zero: areDifferences, padding: 8 } });
    const zero = {
      mark: { type: "rule", color: "#555", strokeDash: [3, 3] },
      data: { values: [{ zero: 0 }] },
      encoding: { x: x("zero") },
    };
    return {
      data: { values },
      width: 630 / panels.length,
      height: 17 * Math.max(2, values.length),
      layer: [
        ...(areDifferences ? [zero] : []),
        {
          mark: { type: "point", filled: true, size: 30, opacity: 1, color: COLOURS[0] },
          encoding: { y, x: x("mean") },
        },
        {
          mark: { type: "rule", strokeWidth: 2, color: COLOURS[0] },
          encoding: { y, x: x("low"), x2: { field: "high" } },
        },
      ],
    };
  };
  return { hconcat: panels.map(panel), spacing: 24 };
}

/** Two axes, across and down, with a panel for each setting of any others. */
export function heatMap(
  conditions: readonly ConditionSummary[],
  axes: Axes,
  [down, across]: [Axes[number], Axes[number]],
  metric: "survival" | "return",
): object {
  const others = axes.filter((axis) => axis !== down && axis !== across);
  const means = conditions.map(({ metrics }) => metrics[metric].mean ?? 0);
  const middle = (Math.min(...means) + Math.max(...means)) / 2;
  const values = conditions.map((condition, index) => ({
    down: String(condition.labels[down.key]),
    across: String(condition.labels[across.key]),
    panel: others.length > 0 ? nameOn(others, condition) : "",
    mean: means[index],
  }));
  const panels = inOrder(values.map(({ panel }) => panel));
  const cell = Math.min(panels.length > 1 ? 46 : 72, 640 / across.labels.length);
  const format = metric === "survival" ? ".1%" : ".1f";
  const along = (field: string, { key, labels }: { key: string; labels: Label[] }) => ({
    field,
    type: "ordinal",
    scale: { domain: labels.map(String) },
    axis: {
      title: shortKey(key),
      labelAngle: field === "across" && labels.some((label) => String(label).length * 6 > cell) ? -40 : 0,
      labelOverlap: true,
      ticks: false,
      domain: false,
      labelPadding: 6,
    },
  });
  const color = {
    field: "mean",
    type: "quantitative",
    title: METRIC_TITLES[metric],
    scale: { scheme: "viridis" },
    legend: { format, gradientLength: 100 },
  };
  const figures = {
    mark: { type: "text", fontSize: 11 },
    encoding: {
      text: { field: "mean", format },
      color: { condition: { test: `datum.mean > ${middle}`, value: "black" }, value: "white" },
    },
  };
  const spec = {
    width: cell * across.labels.length,
    height: Math.min(30, 640 / down.labels.length) * down.labels.length,
    encoding: { x: along("across", across), y: along("down", down) },
    layer: [{ mark: "rect", encoding: { color } }, ...(cell >= 40 && down.labels.length <= 40 ? [figures] : [])],
  };
  if (panels.length === 1) return { data: { values }, ...spec };
  return {
    data: { values },
    facet: { field: "panel", type: "nominal", sort: panels },
    columns: Math.max(1, Math.floor(760 / spec.width)),
    spec,
  };
}

export function causesOfDeath(conditions: readonly ConditionSummary[]): object {
  const names = conditions.map(({ name }) => name);
  const values = conditions.flatMap(({ causes_of_death, episodes }, index) =>
    CAUSES_OF_DEATH.map((cause, order) => ({
      name: names[index],
      cause,
      order,
      share: causes_of_death[cause] / episodes,
    })),
  );
  return {
    data: { values },
    width: 630,
    height: 17 * Math.max(2, conditions.length),
    mark: "bar",
    encoding: {
      y: {
        field: "name",
        type: "nominal",
        scale: { domain: names },
        axis: { title: null, ticks: false, domain: false, labelPadding: 6 },
      },
      x: {
        field: "share",
        type: "quantitative",
        title: "Share of all episodes",
        axis: { format: ".3~%", tickCount: 6 },
      },
      color: {
        field: "cause",
        type: "nominal",
        title: null,
        scale: { domain: CAUSES_OF_DEATH, range: [COLOURS[3], COLOURS[1], COLOURS[2], COLOURS[0]] },
        legend: { orient: "top" },
      },
      order: { field: "order" },
    },
  };
}
