// The kinds of plot that reports share, as Vega-Lite specifications. Each gives as many as it takes pages of A4.

import { rowsOf } from "./rows.js";
import { COLOURS, colourBy, inGroups, PAGE, panelTitle, TITLE_PX } from "./svg.js";
import { widest, wrap } from "./text.js";

const PANEL_GAP_PX = 26;

const distinct = <T>(values: readonly T[]) => [...new Set(values)];

/** A scale needs two different ends. */
export function extentOf(values: readonly (number | null | undefined)[]): [number, number] {
  const known = values.filter((value): value is number => Number.isFinite(value)).sort((a, b) => a - b);
  const [low = 0, high = 0] = [known[0], known.at(-1)];
  return low < high ? [low, high] : [Math.min(0, low), Math.max(0, high) || Number(low === 0)];
}

interface Dot {
  name: string;
  mean?: number | null;
  low?: number | null;
  high?: number | null;
}

export interface DotPanel {
  title: string;
  format?: string | undefined;
  values: (Dot & { isFaint?: boolean })[];
}

function dotLayers(values: object[], x: (field: string) => object, encoding: object): object[] {
  return [
    { mark: { type: "point", filled: true, size: 32, opacity: 1 }, encoding: { ...encoding, x: x("mean") } },
    { mark: { type: "rule", strokeWidth: 2 }, encoding: { ...encoding, x: x("low"), x2: { field: "high" } } },
  ].map((layer) => ({ ...layer, data: { values } }));
}

/** Panels side by side, each with a dot and an interval on every row. Differences get a line at zero. */
export function dotPlot(panels: readonly DotPanel[], areDifferences = false): object[] {
  const rows = rowsOf(panels.flatMap(({ values }) => values.map(({ name }) => name)));
  const width = rows.width / panels.length - PANEL_GAP_PX;
  const color = { condition: { test: "datum.isFaint", value: "#a6a6a6" }, value: COLOURS[0] };
  return rows.pages.map((page) => {
    const hconcat = panels.map(({ title, format, values }, position) => {
      const ends = values.flatMap(({ mean, low, high }) => [mean, low, high]);
      const scale = { domain: extentOf(areDifferences ? [0, ...ends] : ends), zero: false, padding: 8 };
      const axis = { title: wrap(title, width, TITLE_PX), tickCount: 4, ...(format && { format }) };
      const x = (field: string) => ({ field, type: "quantitative", axis, scale });
      const zero = {
        mark: { type: "rule", color: "#555", strokeDash: [3, 3] },
        data: { values: [{ zero: 0 }] },
        encoding: { x: x("zero") },
      };
      const dots = dotLayers(page.place(values), x, { y: page.y("middle"), color });
      const layer = [page.guides, position === 0 && page.labels, areDifferences && zero, ...dots].filter(Boolean);
      return { width, height: page.height, layer };
    });
    return { hconcat, spacing: PANEL_GAP_PX };
  });
}

/** Shares from 0 to 1: a row for each name, and in it a dot and an interval for each series. */
export function profilePlot(values: readonly (Dot & { series: string })[], title: string): object[] {
  const x = (field: string) => ({ field, type: "quantitative", title, scale: { domain: [0, 1] } });
  return inGroups(distinct(values.map(({ series }) => series)), COLOURS.length).flatMap((series) => {
    const shown = values.filter((own) => series.includes(own.series));
    const { width, pages } = rowsOf(
      shown.map(({ name }) => name),
      8 * series.length + 14,
    );
    return pages.map((page) => {
      const dots = page
        .place(shown)
        .map((own) => ({ ...own, at: own.middle + 8 * (series.indexOf(own.series) - (series.length - 1) / 2) }));
      const dividers = { ...page.guides, encoding: { y: page.y("top") } };
      const encoding = { y: page.y("at"), color: colourBy("series", series) };
      return {
        width: width - PANEL_GAP_PX,
        height: page.height,
        layer: [dividers, page.labels, ...dotLayers(dots, x, encoding)],
      };
    });
  });
}

export interface LineOptions {
  x: { title: string; format?: string };
  y: { title: string; format?: string; domain?: [number, number] };
  /** What the lines' names are values of. */
  key?: string | null;
  /** Joined by steps, with no dots. */
  isStepped?: boolean;
}

/** A colour for each `line`, and a panel for each `panel`. Lines past the last colour go on a page of their own. */
export function linePlot(
  points: readonly (Omit<Dot, "name"> & { line: string; panel?: string; x: number })[],
  { x, y, key = null, isStepped = false }: LineOptions,
): object[] {
  const names = distinct(points.map(({ line }) => line));
  const [across, up] = [
    extentOf(points.map((own) => own.x)),
    y.domain ?? extentOf(points.flatMap(({ mean, low, high }) => [mean, low, high])),
  ];
  return inGroups(names, COLOURS.length).flatMap((lines) => {
    const shown = points.filter(({ line }) => lines.includes(line));
    const panels = [...Map.groupBy(shown, ({ panel = "" }) => panel)];
    const columns = panels.length === 4 ? 2 : Math.min(3, panels.length);
    const [width, height] = [PAGE.width / columns - 70, panels.length > 1 || names.length > lines.length ? 120 : 240];
    const along = (field: string, { title, format }: LineOptions["x"], domain: number[], room: number) => ({
      field,
      type: "quantitative",
      scale: { domain, nice: field !== "x" },
      axis: { title: wrap(title, room, TITLE_PX), tickCount: Math.ceil(room / 55), ...(format && { format }) },
    });
    const yOf = (field: string) => along(field, y, up, height + 40);
    const color = names.length > 1 ? colourBy("line", lines, key) : { value: COLOURS[0] };
    const line = { type: "line", strokeWidth: 1.6, ...(isStepped ? { interpolate: "step-after" } : { point: true }) };
    const intervals = { mark: "rule", encoding: { y: yOf("low"), y2: { field: "high" } } };
    return inGroups(panels, 3 * columns).map((page) => ({
      columns,
      concat: page.map(([panel, values]) => ({
        ...(panel && { title: panelTitle(panel, width) }),
        data: { values },
        width,
        height,
        encoding: { x: along("x", x, across, width), color },
        layer: [
          { mark: line, encoding: { y: yOf("mean") } },
          ...(values.some((own) => "low" in own) ? [intervals] : []),
        ],
      })),
    }));
  });
}

export interface GridOptions {
  rows: readonly string[];
  columns: readonly string[];
  /** What the columns' names are values of. */
  across?: string;
  /** Vega-Lite's encoding of colour by `mean`, and the test for a cell that is too dark for black text. */
  color: object;
  isDark?: string;
}

/** A heat map for each `panel`, in which every row and column is named and every cell has room for its `text`. */
export function gridPlot(
  cells: readonly { name: string; column: string; panel?: string; mean: number | null; text: string }[],
  { rows, columns, across, color, isDark = "false" }: GridOptions,
): object[] {
  const { width: room, pages } = rowsOf(rows, 22);
  const cell = Math.max(widest(cells.map(({ text }) => text)), Math.min(110, widest(columns)), 30) + 8;
  const ink = { condition: { test: isDark, value: "white" }, value: "black" };
  return inGroups(columns, Math.floor((room - 10) / cell)).flatMap((domain) =>
    pages.flatMap((page) => {
      const width = cell * domain.length;
      const axis = {
        title: across ? wrap(across, Math.max(width, 120), TITLE_PX) : null,
        labelExpr: `${JSON.stringify(domain.map((name) => wrap(name, cell - 8)))}[indexof(${JSON.stringify(domain)}, datum.value)]`,
        labelAngle: 0,
        labelOverlap: false,
        ticks: false,
        domain: false,
        labelPadding: 6,
      };
      const x = { field: "column", type: "nominal", scale: { domain }, axis };
      const shown = page.place(cells.filter(({ column }) => domain.includes(column)));
      const concat = [...Map.groupBy(shown, ({ panel = "" }) => panel)].map(([panel, values]) => ({
        ...(panel && { title: panelTitle(panel, Math.max(width, 120)) }),
        data: { values },
        width,
        height: page.height,
        layer: [
          {
            mark: { type: "rect", stroke: "white" },
            encoding: { x, y: page.y("top"), y2: { field: "bottom" }, color },
          },
          { mark: "text", encoding: { x, y: page.y("middle"), text: { field: "text" }, color: ink } },
          page.labels,
        ],
      }));
      const abreast = Math.max(1, Math.floor(PAGE.width / (PAGE.width - room + Math.max(width, 120) + 20)));
      const down = Math.max(1, Math.floor(PAGE.height / (page.height + 90)));
      return inGroups(concat, abreast * down).map((own) => ({ concat: own, columns: abreast }));
    }),
  );
}
