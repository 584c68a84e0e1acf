// An assay's report: the verdicts, and for each claim what they rest on.

import { provenanceSection } from "../connectome/experiment/report.js";
import { HEXAPOD_CAPTION, hexapodPlot } from "../hexapod/plots.js";
import { figure, type Html, html, opening, table, tableOfText } from "../report/html.js";
import { formatCounted } from "../stats/format.js";
import { openFinished } from "../store/manifest.js";
import { ASSAY, readResults } from "./run.js";
import { checkRows, conditionRows, summaryOf, verdictRows } from "./tables.js";

export async function assayPage(folder: string): Promise<{ title: string; body: Html }> {
  await openFinished(folder, ASSAY);
  const result = readResults(folder);
  const { title, claims, populations, provenance } = result;
  const [headings = [], ...verdicts] = verdictRows(result);
  const sections = claims.map(
    async (claim) => html`<h3>${claim.name}: ${claim.verdict}</h3>
<p>${formatCounted(claim.trials, "trial")} of ${formatCounted(claim.steps, "step")} under each condition.</p>
${claim.track && (await figure(hexapodPlot(claim.track), HEXAPOD_CAPTION))}
${tableOfText(checkRows(claim))}${tableOfText(conditionRows(claim))}`,
  );
  const run = `Each claim's stimulus was played under its conditions, from seed ${provenance.seed}, and then replayed. The results concern the model, not an animal.`;
  const body = html`${opening(title, run, summaryOf(result))}
${table(headings, verdicts, "text")}
<h2>Claims</h2>${await Promise.all(sections)}
<h2>Populations</h2>${table(["population", "neurons"], Object.entries(populations))}
${provenanceSection(result)}`;
  return { title, body };
}
