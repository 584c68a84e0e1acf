// A sweep's plots, as Vega-Lite specifications.

import { COLOURS, dotPlot } from "../../report/plots.js";
import { MEASURES, type Metric } from "../../rollout/measures.js";
import { CAUSES_OF_DEATH } from "../../rollout/rows.js";
import { type Label, nameOf, shortKey, VARIANT } from "../plan/axes.js";
import type { Plan } from "../plan/plan.js";
import type { ConditionSummary } from "../summary.js";

type Axes = Plan["axes"];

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

/** A row for each condition: the mean or the paired effect, and its interval. */
export function intervalPlot(
  conditions: readonly ConditionSummary[],
  of: "metrics" | "effects",
  metrics: readonly Metric[],
): object {
  const panels = metrics.map((metric) => ({
    title: of === "effects" ? `Change in ${MEASURES[metric].title.toLowerCase()}` : MEASURES[metric].title,
    format: metric === "survival" ? (of === "effects" ? "+.3~%" : ".3~%") : undefined,
    values: conditions.map((condition) => ({ name: condition.name, ...condition[of]?.[metric] })),
  }));
  return dotPlot(panels, of === "effects");
}

/** Two axes, across and down, with a panel for each setting of any others. */
export function heatMap(
  conditions: readonly ConditionSummary[],
  axes: Axes,
  [down, across]: [Axes[number], Axes[number]],
  metric: Metric,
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
  const format = metric === "survival" ? ".1%" : metric === "score" ? ".2f" : ".1f";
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
    title: MEASURES[metric].title,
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

/** A larger map is drawn in blocks of cells, to keep the page small. */
const MOST_BLOCKS_ACROSS = 48;

/** A map by day and one by night, for each condition. */
export function occupancyMaps(conditions: readonly ConditionSummary[]): object {
  const panels = conditions.flatMap(({ name, occupancy, metrics, episodes }) =>
    Object.entries<number[][]>({ ...occupancy }).map(([time, grid]) => {
      const [width, height] = [grid[0]?.length ?? 1, grid.length];
      const side = Math.ceil(Math.max(width, height) / MOST_BLOCKS_ACROSS);
      const blocks = new Map<string, { x: number; y: number; share: number }>();
      for (const [row, counts] of grid.entries())
        for (const [column, count] of counts.entries()) {
          const [x, y] = [column - (column % side), row - (row % side)];
          const share = (blocks.get(`${x} ${y}`)?.share ?? 0) + count / (episodes * (metrics.ticks.mean ?? 1));
          if (share > 0) blocks.set(`${x} ${y}`, { x, y, share });
        }
      const along = (field: string, cells: number) => ({
        field,
        type: "quantitative",
        axis: null,
        scale: { domain: [0, cells], nice: false, reverse: field === "y" },
      });
      return {
        title: { text: name, subtitle: time, fontSize: 11, limit: 170 },
        data: { values: [...blocks.values()].map((block) => ({ ...block, x2: block.x + side, y2: block.y + side })) },
        width: (170 * width) / Math.max(width, height),
        height: (170 * height) / Math.max(width, height),
        view: { stroke: "#999" },
        mark: { type: "rect", clip: true, aria: false },
        encoding: {
          x: along("x", width),
          y: along("y", height),
          x2: { field: "x2" },
          y2: { field: "y2" },
          color: {
            field: "share",
            type: "quantitative",
            title: "Ticks",
            scale: { type: "sqrt", scheme: "blues" },
            legend: { format: "~%" },
          },
        },
      };
    }),
  );
  return { concat: panels, columns: 4 };
}
