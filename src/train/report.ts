// A training run's report: its curve, so far.

import { figure, type Html, html, opening, table } from "../report/html.js";
import { linePlot } from "../report/plots.js";
import { decimals, formatCount, percents } from "../stats/format.js";
import { describeSettings } from "../sweep/report/opening.js";
import { readCheckpoint } from "./checkpoint.js";
import { roundsOf } from "./recipe.js";
import { bestPointOf } from "./run.js";

export async function trainingPage(folder: string): Promise<{ title: string; body: Html }> {
  const { recipe, rounds, curve } = readCheckpoint(folder);
  const title = `Training ${recipe.variant}, seed ${recipe.seed}`;
  const best = bestPointOf(curve);
  const measures = [
    ...(best.score === undefined ? [] : [{ key: "score", name: "Score", say: decimals(2) } as const]),
    { key: "survival", name: "Survival", say: percents(1) },
    { key: "return", name: "Return", say: decimals(2) },
  ] as const;
  const plots = measures.flatMap(({ key, name }) =>
    linePlot(
      curve.map((point) => ({ line: "", x: point.steps, mean: point[key] ?? null })),
      { x: { title: "Steps", format: "~s" }, y: { title: name, ...(key === "survival" && { format: "%" }) } },
    ),
  );
  const rows = curve.map((point) => [
    formatCount(point.steps),
    ...measures.map(({ key, say }) => say(point[key] ?? 0)),
  ]);
  const run = html`A brain was trained for ${formatCount(curve.at(-1)?.steps ?? 0)} steps${rounds < roundsOf(recipe) && `, of ${formatCount(recipe.steps)}: it is unfinished`}.${describeSettings(recipe.worlds.map((world) => ({ world })))}`;
  const found = html`The best brain is that after ${formatCount(best.steps)} steps, with ${measures.map(({ key, say }) => `a ${key} of ${say(best[key] ?? 0)}`).join(" and ")}.
It was chosen on these same episodes, so score it with <code>salticid evaluate</code>. To watch it, give this report's folder to <code>salticid view</code>.`;
  const body = html`${opening(title, run, found)}
${await figure(plots, `Means over ${formatCount(recipe.validation_episodes)} validation episodes in each world, with reflexes off.`)}
${table(["Steps", ...measures.map(({ name }) => name)], rows)}`;
  return { title, body };
}
