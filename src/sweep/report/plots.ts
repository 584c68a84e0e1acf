// A sweep's plots, as Vega-Lite specifications.

import { dotPlot, extentOf, gridPlot, linePlot } from "../../report/plots.js";
import { rowsOf } from "../../report/rows.js";
import { COLOURS, inGroups, panelTitle } from "../../report/svg.js";
import { MEASURES, type Metric } from "../../rollout/measures.js";
import { CAUSES_OF_DEATH } from "../../rollout/rows.js";
import { decimals, percents } from "../../stats/format.js";
import { nameOf, shortKey, VARIANT } from "../plan/axes.js";
import type { Plan } from "../plan/plan.js";
import type { ConditionSummary } from "../summary.js";

type Axes = Plan["axes"];

/** A condition's levels on some of the axes. */
const nameOn = (axes: Axes, { labels }: ConditionSummary) =>
  nameOf(
    axes,
    axes.map(({ key }) => labels[key] ?? ""),
  );

/** A line for each level of the axis that is compared along, and a panel for each setting of the others. */
export function survivalCurves(
  conditions: readonly ConditionSummary[],
  axes: Axes,
  compared: Axes[number] | undefined,
  maxTicks: readonly number[],
): object[] {
  const others = axes.filter((axis) => axis !== compared);
  const values = conditions.flatMap((condition, index) => {
    const { ticks_per_point, alive } = condition.survival_curve;
    const line = compared ? String(condition.labels[compared.key]) : condition.name;
    const panel = others.length > 0 ? nameOn(others, condition) : "";
    // With no deaths to size it, a long curve is one point.
    if (alive.length === 1) return [0, maxTicks[index] ?? 0].map((tick) => ({ line, panel, mean: 1, x: tick }));
    return alive.flatMap((share, point) =>
      share === alive[point - 1] && point < alive.length - 1
        ? []
        : { line, panel, mean: share, x: Math.min(point * ticks_per_point, maxTicks[index] ?? 0) },
    );
  });
  return linePlot(values, {
    x: { title: "Tick" },
    y: { title: "Alive", format: "%", domain: [0, 1] },
    key: compared && compared.key !== VARIANT ? shortKey(compared.key) : null,
    isStepped: true,
  });
}

/** A row for each condition: the mean or the paired effect, and its interval. */
export function intervalPlot(
  conditions: readonly ConditionSummary[],
  of: "metrics" | "effects",
  metrics: readonly Metric[],
): object[] {
  const panels = metrics.map((metric) => ({
    title: of === "effects" ? `Change in ${MEASURES[metric].title.toLowerCase()}` : MEASURES[metric].title,
    format: metric === "survival" ? (of === "effects" ? "+.3~%" : ".3~%") : undefined,
    values: conditions.map((condition) => ({ name: condition.name, ...condition[of]?.[metric] })),
  }));
  return dotPlot(panels, of === "effects");
}

/** Two axes, down and across, with a panel for each setting of any others. */
export function heatMap(
  conditions: readonly ConditionSummary[],
  axes: Axes,
  [down, across]: [Axes[number], Axes[number]],
  metric: Metric,
): object[] {
  const others = axes.filter((axis) => axis !== down && axis !== across);
  const means = conditions.map(({ metrics }) => metrics[metric].mean ?? 0);
  const domain = extentOf(means);
  const format = metric === "survival" ? percents(1) : decimals(metric === "score" ? 2 : 1);
  const cells = conditions.map((condition, index) => ({
    name: String(condition.labels[down.key]),
    column: String(condition.labels[across.key]),
    panel: others.length > 0 ? nameOn(others, condition) : "",
    mean: means[index] as number,
    text: format(means[index] as number),
  }));
  return gridPlot(cells, {
    rows: down.labels.map(String),
    columns: across.labels.map(String),
    across: shortKey(across.key),
    color: { field: "mean", type: "quantitative", scale: { scheme: "viridis", domain }, legend: null },
    isDark: `datum.mean < ${(domain[0] + domain[1]) / 2}`,
  });
}

export function causesOfDeath(conditions: readonly ConditionSummary[]): object[] {
  const values = conditions.flatMap(({ name, causes_of_death, episodes }) => {
    let to = 0;
    return CAUSES_OF_DEATH.map((cause) => {
      const from = to;
      to += causes_of_death[cause] / episodes;
      return { name, cause, from, to };
    });
  });
  const most = values.reduce((largest, { to }) => Math.max(largest, to), 0);
  const x = {
    field: "from",
    type: "quantitative",
    scale: { domain: [0, most || 1], nice: true },
    axis: { title: "Share of all episodes", format: ".3~%", tickCount: 6 },
  };
  const color = {
    field: "cause",
    type: "nominal",
    title: null,
    scale: { domain: CAUSES_OF_DEATH, range: [COLOURS[3], COLOURS[1], COLOURS[2], COLOURS[0]] },
    legend: { orient: "top", symbolStrokeWidth: 9 },
  };
  const { width, pages } = rowsOf(conditions.map(({ name }) => name));
  return pages.map(({ height, place, y, labels, guides }) => {
    const bars = {
      data: { values: place(values.filter(({ from, to }) => to > from)) },
      mark: { type: "rule", strokeWidth: 13 },
      encoding: { x, x2: { field: "to" }, y: y("middle"), color },
    };
    return { width: width - 20, height, layer: [guides, labels, bars] };
  });
}

const MAP_PX = 135;

/** A larger map is drawn in blocks of cells, to keep the page small. */
const MOST_BLOCKS_ACROSS = 48;

/** A map by day and one by night, for each condition. */
export function occupancyMaps(conditions: readonly ConditionSummary[]): object[] {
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
        title: { text: panelTitle(name, MAP_PX), subtitle: time },
        data: { values: [...blocks.values()].map((block) => ({ ...block, x2: block.x + side, y2: block.y + side })) },
        width: (MAP_PX * width) / Math.max(width, height),
        height: (MAP_PX * height) / Math.max(width, height),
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
  return inGroups(panels, 12).map((concat) => ({ concat, columns: 4 }));
}
