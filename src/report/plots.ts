// Draws Vega-Lite specifications as SVG, in the one style of every report.

import * as vega from "../vendor/vega.js";

/** Okabe and Ito's colours, which stay apart for colour-blind readers. */
export const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000", "#999999"];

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
  const view = new vega.View(vega.parse(vega.compile({ ...spec, config: CONFIG } as vega.TopLevelSpec).spec), {
    renderer: "none",
  });
  return view.toSVG().finally(() => view.finalize());
}

export interface DotPanel {
  title: string;
  format?: string | undefined;
  values: { name: string; mean?: number | null; low?: number | null; high?: number | null; isFaint?: boolean }[];
}

/** Panels side by side, each with a dot and an interval on every row. Differences get a line at zero. */
export function dotPlot(panels: readonly DotPanel[], areDifferences = false): object {
  const panel = ({ title, format, values }: DotPanel, position: number) => {
    const names = [...new Set(values.map(({ name }) => name))];
    const color = { condition: { test: "datum.isFaint", value: "#a6a6a6" }, value: COLOURS[0] };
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
      height: 17 * Math.max(2, names.length),
      layer: [
        ...(areDifferences ? [zero] : []),
        {
          mark: { type: "point", filled: true, size: 30, opacity: 1 },
          encoding: { y, x: x("mean"), color },
        },
        {
          mark: { type: "rule", strokeWidth: 2 },
          encoding: { y, x: x("low"), x2: { field: "high" }, color },
        },
      ],
    };
  };
  return { hconcat: panels.map(panel), spacing: 24 };
}

/** Shares from 0 to 1: a row for each name, and in it a dot and an interval for each series. */
export function profilePlot(
  values: readonly (DotPanel["values"][number] & { series: string })[],
  title: string,
): object {
  const inOrder = (key: "name" | "series") => ({
    field: key,
    type: "nominal",
    sort: [...new Set(values.map((own) => own[key]))],
  });
  const x = (field: string) => ({ field, type: "quantitative", title, scale: { domain: [0, 1] } });
  return {
    data: { values },
    width: 480,
    height: { step: 9 },
    encoding: {
      y: { ...inOrder("name"), axis: { title: null, ticks: false, domain: false, grid: true, tickBand: "extent" } },
      yOffset: inOrder("series"),
      color: { ...inOrder("series"), title: null },
    },
    layer: [
      { mark: { type: "point", filled: true, size: 40, opacity: 1 }, encoding: { x: x("mean") } },
      { mark: { type: "rule", strokeWidth: 2 }, encoding: { x: x("low"), x2: { field: "high" } } },
    ],
  };
}
