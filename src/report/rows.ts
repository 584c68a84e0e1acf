// Lays named rows down a plot: a long name wraps and makes its row taller, and many rows fill several pages.

import { inGroups, PAGE } from "./svg.js";
import { LINE_PX, widest, wrap } from "./text.js";

const MOST_LABEL_PX = 230;
const GAP_PX = 8;

export interface RowPage {
  height: number;
  /** Those of `values` whose rows are on this page, with their rows' `top`, `middle` and `bottom`, in pixels. */
  place<T extends { name: string }>(values: readonly T[]): (T & { top: number; middle: number; bottom: number })[];
  /** The encoding of such a field. */
  y(field: string): object;
  /** Layers: the names, left of the plot, and a faint line along each row. */
  labels: object;
  guides: object;
}

/** `width` is what the names leave of the page. */
export function rowsOf(names: readonly string[], leastHeight = 0): { width: number; pages: RowPage[] } {
  const rows = [...new Set(names)].map((name) => {
    const lines = wrap(name, MOST_LABEL_PX);
    return { name, lines, height: Math.max(leastHeight, LINE_PX * lines.length + (lines.length > 1 ? 7 : 2)) };
  });
  const pages = inGroups(rows, PAGE.height, ({ height }) => height).map((own): RowPage => {
    let height = 0;
    const places = new Map(
      own.map((row) => {
        height += row.height;
        return [row.name, { top: height - row.height, middle: height - row.height / 2, bottom: height }];
      }),
    );
    const place: RowPage["place"] = (values) =>
      values.flatMap((value) => {
        const found = places.get(value.name);
        return found ? { ...value, ...found } : [];
      });
    const scale = { domain: [0, height], reverse: true, nice: false };
    const y = (field: string) => ({ field, type: "quantitative", scale, axis: null });
    const texts = place(own).flatMap(({ lines, middle }) =>
      lines.map((text, at) => ({ text, at: middle + (at - (lines.length - 1) / 2) * LINE_PX })),
    );
    const labels = {
      data: { values: texts },
      mark: { type: "text", align: "right", x: -GAP_PX },
      encoding: { y: y("at"), text: { field: "text" } },
    };
    const guides = {
      data: { values: [...places.values()] },
      mark: { type: "rule", color: "#ececec", aria: false },
      encoding: { y: y("middle") },
    };
    return { height, place, y, labels, guides };
  });
  return { width: PAGE.width - GAP_PX - widest(rows.flatMap(({ lines }) => lines)), pages };
}
