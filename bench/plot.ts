// node build/bench/plot.js RESULTS.csv > plot.svg

import { readFileSync } from "node:fs";
import Papa from "papaparse";
import { parse, View } from "vega";
import { compile } from "vega-lite";

const { data } = Papa.parse<Record<string, unknown>>(readFileSync(process.argv[2] ?? 0, "utf8"), {
  header: true,
  dynamicTyping: true,
});
const values = data.filter(({ section, of }) => section === "worlds" && of === "baseline");
const x = {
  field: "ratio",
  type: "quantitative",
  title: "Times the rate of plain C (log scale)",
  scale: { type: "log", domainMin: 1 },
} as const;
const { spec } = compile({
  data: { values },
  width: 420,
  height: { step: 16 },
  encoding: { x, y: { field: "name", type: "nominal", title: null, sort: "x", axis: { labelLimit: 0, grid: true } } },
  layer: [
    { mark: { type: "circle", size: 50, opacity: 1, color: "#0072b2" } },
    {
      mark: { type: "text", align: "left", dx: 7 },
      encoding: { text: { field: "ratio", type: "quantitative", format: ".1f" } },
    },
  ],
});
console.log(await new View(parse(spec), { renderer: "none" }).toSVG());
