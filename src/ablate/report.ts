// A study's report: its conclusions, and then its holdout bundle.

import { join } from "node:path";
import { figure, type Html, html, table } from "../report/html.js";
import { dotPlot } from "../report/plots.js";
import { formatCounted } from "../stats/format.js";
import { MANIFEST_FILE, openFinished } from "../store/manifest.js";
import { readVersioned } from "../store/stored-json.js";
import { HOLDOUT_FOLDER } from "../sweep/bundle/bundle.js";
import { sayEstimate } from "../sweep/report/opening.js";
import { sweepPage } from "../sweep/report/report.js";
import { concludeAgain } from "./conclusion.js";
import { RESULTS_FILE, readStudy, STUDY, STUDY_FILE, type StudyResult } from "./results.js";
import type { Study } from "./study.js";
import { tablesOf } from "./tables.js";

async function studySection(result: StudyResult): Promise<Html> {
  const titles = { score: "Score", survival: "Survival", return: "Return", episode_success: "Core episodes passed" };
  const panels = ([result.variants[0]?.score ? "score" : "survival", "return", "episode_success"] as const).map(
    (outcome) => ({
      title: titles[outcome],
      format: outcome === "return" ? undefined : ".3~%",
      values: result.variants.map((variant) => ({ name: variant.name, ...variant[outcome] })),
    }),
  );
  const caption =
    "Each variant's mean over its training seeds, on holdout episodes with reflexes off, with 95% intervals.";
  const tables = tablesOf(result).map(
    ({ caption, rows: [headings = [], ...rows] }) => html`<p>${caption}</p>${table(headings, rows)}`,
  );
  return html`<h2>Variants</h2>${await figure(dotPlot(panels), caption)}${tables}
<p>The sections below show each training run on its own. A variant's run is paired with the control's run of the same seed.</p>`;
}

/** Nothing vouches for the results of format 1, whose intervals were too narrow besides, so they are drawn again. */
async function resultsIn(folder: string, study: Study, version: number): Promise<StudyResult> {
  if (version < STUDY.version) return (await concludeAgain(folder, study)).result;
  await openFinished(folder, STUDY, [STUDY_FILE, RESULTS_FILE, `${HOLDOUT_FOLDER}/${MANIFEST_FILE}`]);
  return readVersioned(join(folder, RESULTS_FILE), STUDY, (json) => json as unknown as StudyResult);
}

function describeFindings({ variants, claims, underpowered }: StudyResult): string {
  const metric = variants[0]?.score ? "score" : "survival";
  const means = variants.flatMap((own) => (own[metric] ? `${own.name}, ${sayEstimate(metric, own[metric])}` : []));
  const verdicts = claims.map(({ claim, status }) => ` “${claim}” is ${status}.`).join("");
  return `Mean ${metric} by variant: ${means.join("; ")}.${verdicts}${underpowered ? " There are too few runs to support a claim." : ""}`;
}

export async function studyPage(folder: string) {
  const { study, version } = readStudy(folder);
  const result = await resultsIn(folder, study, version);
  const steps = [...new Set(study.variants.map(({ recipe }) => formatCounted(recipe.steps, "step")))].join(" or ");
  return sweepPage(join(folder, HOLDOUT_FOLDER), {
    run: `A study of ${formatCounted(study.variants.length, "variant")} of a brain, each trained from ${formatCounted(study.runs, "seed")} for ${steps}. Then, on holdout episodes:`,
    found: describeFindings(result),
    section: await studySection(result),
  });
}
