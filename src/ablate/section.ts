// What a study adds to the report of its bundle.

import { figure, type Html, html, table } from "../sweep/report/html.js";
import { dotPlot } from "../sweep/report/plots.js";
import type { StudyResult } from "./results.js";
import { tablesOf } from "./tables.js";

export async function studySection(result: StudyResult): Promise<Html> {
  const titles = { survival: "Survival", return: "Return", episode_success: "Core episodes passed" };
  const panels = (["survival", "return", "episode_success"] as const).map((outcome) => ({
    title: titles[outcome],
    format: outcome === "return" ? undefined : ".3~%",
    values: result.variants.map((variant) => ({ name: variant.name, ...variant[outcome] })),
  }));
  const caption =
    "Each variant's mean over its training seeds, on holdout episodes with reflexes off, with 95% bootstrap intervals.";
  const tables = tablesOf(result).map(
    ({ caption, rows: [headings = [], ...rows] }) => html`<p>${caption}</p>${table(headings, rows)}`,
  );
  return html`<h2>Variants</h2>${await figure(dotPlot(panels), caption)}${tables}
<p>The sections below show each training run on its own. A variant's run is paired with the control's run of the same seed.</p>`;
}
