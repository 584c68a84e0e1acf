// Draws Vega-Lite specifications as SVG, in the one style of every report.

import { compile, parse, type TopLevelSpec, textMetrics, View } from "../vendor/vega.js";
import { BOLD, FONT_PX, LINE_PX, textWidth, widest, wrap } from "./text.js";

/** Okabe and Ito's colours, which stay apart for colour-blind readers. */
export const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000", "#999999"];

/** What fits on A4, in CSS pixels, with room for an axis and a caption. */
export const PAGE = { width: 680, height: 720 };

export const TITLE_PX = 12;
const SIZES = {
  labelFontSize: FONT_PX,
  labelLimit: 0,
  titleFontSize: TITLE_PX,
  titleFontWeight: "normal",
  titleLineHeight: LINE_PX + 1,
};

const CONFIG = {
  font: "Helvetica, Arial, sans-serif",
  view: { stroke: null },
  axis: {
    ...SIZES,
    gridColor: "#ececec",
    domainColor: "#999",
    tickColor: "#999",
    labelOverlap: "greedy",
    labelSeparation: 4,
  },
  legend: { ...SIZES, titleLimit: 0, symbolLimit: 0, labelOverlap: "greedy", labelSeparation: 3 },
  title: { fontSize: FONT_PX, lineHeight: LINE_PX, subtitleFontSize: FONT_PX, frame: "group" },
  text: { fontSize: FONT_PX },
  style: { "guide-label": { lineHeight: LINE_PX } },
  range: { category: COLOURS },
};

textMetrics.width = ({ fontSize, fontWeight }, text) => textWidth(String(text ?? ""), fontSize, fontWeight === "bold");

export async function drawSvg(spec: object): Promise<string> {
  const view = new View(parse(compile({ ...spec, config: CONFIG } as TopLevelSpec).spec), { renderer: "none" });
  return view.toSVG().finally(() => view.finalize());
}

/** The heading of a panel. It is bold, and so wider. */
export const panelTitle = (text: string, width: number) => wrap(text, width / BOLD);

/** Colour by a field of names, no more of them than there are colours, with a key in which they are wrapped. */
export function colourBy(field: string, names: readonly string[], title: string | null = null): object {
  const width = Math.min(PAGE.width - 120, widest(names));
  const legend = {
    orient: "top",
    direction: "vertical",
    columns: Math.max(1, Math.min(names.length, Math.floor((PAGE.width - 60) / (width + 36)))),
    labelExpr: `${JSON.stringify(names.map((name) => wrap(name, width)))}[datum.index]`,
    rowPadding: 3,
    symbolStrokeWidth: 3,
  };
  const heading = title && wrap(title, PAGE.width - 80, TITLE_PX);
  return { field, type: "nominal", title: heading, scale: { domain: names }, legend };
}

/** In order, in groups whose sizes add up to no more than `most`. */
export function inGroups<T>(items: readonly T[], most: number, sizeOf: (item: T) => number = () => 1): T[][] {
  const groups: T[][] = [];
  let room = 0;
  for (const item of items) {
    if (groups.length === 0 || sizeOf(item) > room) [groups[groups.length], room] = [[], most];
    groups.at(-1)?.push(item);
    room -= sizeOf(item);
  }
  return groups;
}
