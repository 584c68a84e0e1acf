// A training run's report: its curve, so far.

import { figure, type Html, html, table } from "../report/html.js";
import { decimals, formatCount, percents } from "../stats/format.js";
import { readCheckpoint } from "./checkpoint.js";
import { roundsOf } from "./recipe.js";
import { bestPointOf } from "./run.js";

export async function trainingPage(folder: string): Promise<{ title: string; body: Html }> {
  const { recipe, rounds, curve } = readCheckpoint(folder);
  const title = `Training ${recipe.variant}, seed ${recipe.seed}`;
  const panel = (field: string, axis: object) => ({
    width: 360,
    height: 200,
    mark: { type: "line", point: true },
    encoding: {
      x: { field: "steps", type: "quantitative", title: "Steps", axis: { format: "~s" } },
      y: { field, type: "quantitative", axis },
    },
  });
  const spec = {
    data: { values: curve },
    hconcat: [panel("survival", { title: "Survival", format: "%" }), panel("return", { title: "Return" })],
  };
  const rows = curve.map((point) => [formatCount(point.steps), percents(1)(point.survival), decimals(2)(point.return)]);
  const body = html`<h1>${title}</h1>
<p>${formatCount(curve.at(-1)?.steps ?? 0)} steps${rounds < roundsOf(recipe) && `, of ${formatCount(recipe.steps)}: it is unfinished`}. The best brain is that
after ${formatCount(bestPointOf(curve).steps)}. It was chosen on these same episodes, so score it with <code>salticid evaluate</code>.</p>
${await figure(spec, `Means over ${formatCount(recipe.validation_episodes)} validation episodes in each world, with reflexes off.`)}
${table(["Steps", "Survival", "Return"], rows)}`;
  return { title, body };
}
