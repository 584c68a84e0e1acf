// The reports of a score and of a certificate: each is its bundle's, with a section in front.

import { join } from "node:path";
import { figure, html, tableOfText } from "../report/html.js";
import { profilePlot } from "../report/plots.js";
import { decimals, formatEstimate } from "../stats/format.js";
import { Bundle, HOLDOUT_FOLDER } from "../sweep/bundle/bundle.js";
import { type Preface, sweepPage } from "../sweep/report/report.js";
import { readCertificate } from "./certify.js";
import { standingsOf } from "./standings.js";
import { isSuitePlan } from "./suite.js";
import { certificateTable, ORACLE_CAVEAT, standingsTable } from "./tables.js";

async function profileOf(bundle: Bundle): Promise<Preface> {
  const standings = await standingsOf(bundle);
  const values = standings.flatMap(({ name, tasks, mean }) => [
    ...tasks.map(({ task, needs, mean: own }) => ({ series: name, name: `${needs} (${task})`, ...own })),
    ...(tasks.length > 1 ? [{ series: name, name: "all", ...mean }] : []),
  ]);
  const caption = `Mean score over each task's levels, on test layouts, with 95% intervals. ${ORACLE_CAVEAT}`;
  const section = html`<h2>Profile by faculty</h2>${await figure(profilePlot(values, "Score"), caption)}${tableOfText(standingsTable(standings))}
<p>One policy's intervals are over maps. Those of several runs are over the runs, or over maps where that is wider.</p>`;
  const scores = standings.map(({ name, mean }) => `${name}, ${formatEstimate(mean, decimals(2))}`);
  const tasks = standings[0]?.tasks.map(({ task }) => task) ?? [];
  return {
    run: `The benchmark, on ${tasks.join(", ")}.`,
    found: `Mean score, from 0 to 1: ${scores.join("; ")}.`,
    section,
  };
}

/** Of any bundle. */
export async function bundlePage(folder: string) {
  const bundle = await Bundle.open(folder, []);
  return sweepPage(folder, isSuitePlan(bundle.spec.plan) ? await profileOf(await Bundle.open(folder)) : undefined);
}

export async function certificatePage(folder: string) {
  const [certificate, holdout] = [await readCertificate(folder), join(folder, HOLDOUT_FOLDER)];
  const profile = await profileOf(await Bundle.open(holdout));
  return sweepPage(holdout, {
    ...profile,
    section: html`<h2>Certificate</h2>${tableOfText(certificateTable([certificate]))}${profile.section}`,
  });
}
