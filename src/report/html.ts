// HTML in which whatever is put in stays text, unless it is HTML already.

import { drawSvg, inGroups, PAGE } from "./svg.js";
import { textWidth } from "./text.js";

export class Html {
  constructor(readonly source: string) {}
}

export type Content = Html | string | number | false | undefined | readonly Content[];

function render(content: Content): string {
  if (content instanceof Html) return content.source;
  if (Array.isArray(content)) return content.map(render).join("");
  return content === false || content === undefined
    ? ""
    : String(content).replace(/[&<>"']/g, (symbol) => `&#${symbol.charCodeAt(0)};`);
}

export const html = (pieces: TemplateStringsArray, ...contents: Content[]) =>
  new Html(pieces.map((piece, index) => piece + render(contents[index])).join(""));

/** How every report begins. */
export const opening = (title: string, run: Content, found: Content) =>
  html`<h1>${title}</h1>\n<p><strong>What was run.</strong> ${run}</p>\n<p><strong>What was found.</strong> ${found}</p>\n`;

/** A cell that is wider than this in print is prose, which wraps. Narrower ones are figures, which do not. */
const PROSE_PX = 130;
const NARROWEST_PROSE_PX = 100;
const CELL_PADDING_PX = 9;

/** A `small` part may go on a line of its own. */
const printedWidth = (cell: Content) =>
  Math.max(
    ...render(cell)
      .split("<small>")
      .map((part, isSmall) => (isSmall ? 0.9 : 1) * textWidth(part.replace(/<.*?>/g, "").replace(/&#\d+;/g, "&"))),
  );

/** One that is too wide for A4 is cut into several, each with the columns that name the rows. */
export function table(headings: readonly string[], rows: readonly (readonly Content[])[], kind = "figures"): Html {
  const columns = headings.map((heading, at) => {
    const cells = rows.reduce((most, row) => Math.max(most, printedWidth(row[at])), 0);
    const words = heading.split(" ").map((word) => textWidth(word, undefined, true));
    return {
      at,
      isProse: cells > PROSE_PX,
      width: Math.max(cells > PROSE_PX ? NARROWEST_PROSE_PX : cells, ...words) + CELL_PADDING_PX,
    };
  });
  const widthOf = (some: typeof columns) => some.reduce((total, { width }) => total + width, 0);
  const naming = columns.slice(0, kind === "labelled" ? 2 : 1);
  // A column such as p or d stays with the one that it is about.
  const owner = ({ at }: { at: number }) => headings.findLastIndex((heading, own) => own <= at && heading.length > 2);
  const sets = [...Map.groupBy(columns.slice(naming.length), owner).values()];
  return html`${inGroups(sets, PAGE.width + 20 - widthOf(naming), widthOf).map((group) => {
    const shown = [...naming, ...group.flat()];
    const cells = (row: readonly Content[]) =>
      shown.map(({ at, isProse }) => (isProse ? html`<td class="prose">${row[at]}</td>` : html`<td>${row[at]}</td>`));
    const head =
      headings.some(Boolean) && html`<thead><tr>${shown.map(({ at }) => html`<th>${headings[at]}</th>`)}</tr></thead>`;
    return html`<div class="scroll" tabindex="0"><table class="${kind}">${head}
<tbody>${rows.map((row) => html`<tr>${cells(row)}</tr>\n`)}</tbody></table></div>`;
  })}`;
}

/** The first row is the headings. */
export const tableOfText = ([headings = [], ...rows]: readonly string[][]) => table(headings, rows);

/** Names beside their values. */
export const facts = (values: Record<string, Content>) => table(["", ""], Object.entries(values), "facts");

/** `specs` are Vega-Lite's: one, or one for each part of the figure. Each part can be saved as a file. */
export async function figure(specs: object | readonly object[], caption: string): Promise<Html> {
  const parts = await Promise.all([specs].flat().map(drawSvg));
  const name =
    caption
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.slice(0, 5)
      .join("-") ?? "figure";
  const links = parts.map((svg, at) => {
    const [address, number] = [
      `data:image/svg+xml;base64,${Buffer.from(svg).toString("base64")}`,
      parts.length > 1 && at + 1,
    ];
    return html` <a download="${name}${number && `-${number}`}.svg" href="${address}">${at === 0 && "Save as SVG"}${number && (at === 0 ? ": 1" : number)}</a>`;
  });
  const drawings = parts.map(
    (svg) => html`<div class="scroll" tabindex="0" role="img" aria-label="${caption}">${new Html(svg)}</div>`,
  );
  return html`<figure>${drawings}<figcaption>${caption}${links}</figcaption></figure>`;
}

const STYLE = new Html(`
body { font: 15px/1.55 Helvetica, Arial, sans-serif; color: #1c1c1c; background: white; max-width: 52rem; margin: 3rem auto; padding: 0 1.25rem; counter-reset: figure; overflow-wrap: break-word; }
h1 { font: 600 1.9rem/1.3 Georgia, serif; margin-bottom: 0.4rem; }
h2 { font: 600 1.25rem/1.4 Georgia, serif; margin-top: 2.75rem; padding-bottom: 0.3rem; border-bottom: 1px solid #ddd; }
h2, h3, summary { break-after: avoid; }
p, figcaption { max-width: 46rem; }
figure { margin: 1.5rem 0; }
figure svg { display: block; margin-bottom: 0.5rem; }
figure > div, tr, figcaption { break-inside: avoid; }
figcaption { font-size: 0.87rem; color: #555; break-before: avoid; }
figcaption::before { counter-increment: figure; content: "Figure " counter(figure) ". "; font-weight: 600; color: #1c1c1c; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-size: 0.84rem; font-variant-numeric: tabular-nums; width: 100%; margin: 0.75rem 0; }
th { border-bottom: 1px solid #1c1c1c; vertical-align: bottom; }
td { border-bottom: 1px solid #eee; vertical-align: top; white-space: nowrap; }
td.prose { white-space: normal; overflow-wrap: anywhere; min-width: ${NARROWEST_PROSE_PX}px; }
th, td { padding: 0.3rem 0.9rem 0.3rem 0; text-align: left; }
.figures :is(th, td):not(:first-child), .labelled :is(th, td):nth-child(n + 3) { text-align: right; }
td:not(.prose) small { display: block; }
small { color: #666; font-size: 0.9em; }
code { font: 0.92em ui-monospace, Menlo, Consolas, monospace; overflow-wrap: anywhere; user-select: all; }
summary, a { cursor: pointer; color: #0072b2; }
@page { size: A4; margin: 14mm 12mm; }
@media print {
  body { margin: 0; padding: 0; font-size: 13px; }
  table { font-size: 11px; }
  th, td { padding-right: ${CELL_PADDING_PX}px; }
  .scroll { overflow: visible; }
  figure svg { max-width: 100%; height: auto; }
  details::details-content { content-visibility: visible; }
  a[download] { display: none; }
}
`);

export const page = (title: string, body: Html) =>
  html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title><style>${STYLE}</style></head>
<body>${body}</body></html>
`.source;
