// HTML in which whatever is put in stays text, unless it is HTML already.

import { drawSvg } from "./plots.js";

export class Html {
  constructor(readonly source: string) {}
}

type Content = Html | string | number | false | undefined | readonly Content[];

function render(content: Content): string {
  if (content instanceof Html) return content.source;
  if (Array.isArray(content)) return content.map(render).join("");
  return content === false || content === undefined
    ? ""
    : String(content).replace(/[&<>"']/g, (symbol) => `&#${symbol.charCodeAt(0)};`);
}

export const html = (pieces: TemplateStringsArray, ...contents: Content[]) =>
  new Html(pieces.map((piece, index) => piece + render(contents[index])).join(""));

export const table = (headings: readonly string[], rows: readonly (readonly Content[])[], kind = "figures") =>
  html`<div class="scroll"><table class="${kind}"><thead><tr>${headings.map((heading) => html`<th>${heading}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>\n`)}</tbody></table></div>`;

/** The first row is the headings. */
export const tableOfText = ([headings = [], ...rows]: readonly string[][]) => table(headings, rows);

/** `spec` is Vega-Lite's. */
export const figure = async (spec: object, caption: string) =>
  html`<figure role="img" aria-label="${caption}">${new Html(await drawSvg(spec))}<figcaption>${caption}</figcaption></figure>`;

const STYLE = new Html(`
body { font: 15px/1.55 Helvetica, Arial, sans-serif; color: #1c1c1c; background: white; max-width: 60rem; margin: 3rem auto; padding: 0 1.25rem; counter-reset: figure; }
h1 { font: 600 1.9rem/1.2 Georgia, serif; margin-bottom: 0.4rem; }
h2 { font: 600 1.25rem Georgia, serif; margin-top: 2.75rem; padding-bottom: 0.3rem; border-bottom: 1px solid #ddd; break-after: avoid; }
p, figcaption { max-width: 46rem; }
figure { margin: 1.5rem 0; break-inside: avoid; }
figure svg { max-width: 100%; height: auto; }
figcaption { font-size: 0.87rem; color: #555; margin-top: 0.4rem; }
figcaption::before { counter-increment: figure; content: "Figure " counter(figure) ". "; font-weight: 600; color: #1c1c1c; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-size: 0.84rem; font-variant-numeric: tabular-nums; width: 100%; margin: 0.75rem 0; }
th { border-bottom: 1px solid #1c1c1c; vertical-align: bottom; }
td { border-bottom: 1px solid #eee; vertical-align: top; }
th, td { padding: 0.3rem 0.9rem 0.3rem 0; text-align: left; }
.figures :is(th, td):not(:first-child), .labelled :is(th, td):nth-child(n + 3) { text-align: right; }
.figures td:not(:first-child), .episodes td:not(:first-child):not(:last-child) { white-space: nowrap; }
small { color: #666; font-size: 0.9em; }
code { font: 0.8rem ui-monospace, Menlo, Consolas, monospace; overflow-wrap: anywhere; user-select: all; }
summary { cursor: pointer; color: #0072b2; }
`);

export const page = (title: string, body: Html) =>
  html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title><style>${STYLE}</style></head>
<body>${body}</body></html>
`.source;
