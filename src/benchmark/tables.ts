// Scores and certificates as tables of text, for the terminal and the report alike. The first row is the headings.

import type { Estimate } from "../stats/estimate.js";
import { decimals, formatEstimate } from "../stats/format.js";
import { type Certificate, highest } from "./certificate.js";
import type { Standing } from "./standings.js";

const cell = (estimate: Estimate) => formatEstimate(estimate, decimals(2));

export const ORACLE_CAVEAT = "The oracle reads the true state.";

export function standingsTable(standings: readonly Standing[]): string[][] {
  const rows = (standings[0]?.tasks ?? []).flatMap(({ task, needs, levels }, at) =>
    levels.map(({ level }, depth) => [
      `${task} ${level}`,
      depth === 0 ? needs : "",
      ...standings.map(({ tasks }) => cell(tasks[at]?.levels[depth] as Estimate)),
    ]),
  );
  const headings = ["task", "needs", ...standings.map(({ name, runs }) => (runs > 1 ? `${name}, ${runs} runs` : name))];
  return [headings, ...rows, ["mean", "", ...standings.map(({ mean }) => cell(mean))]];
}

export function certificateTable(certificates: readonly Certificate[]): string[][] {
  const rows = certificates.map(({ task, levels, reference, deprived, loss, best_trained, holds, has_headroom }) => {
    const failed = Object.entries(holds).flatMap(([point, held]) => (held ? [] : point.replaceAll("_", " ")));
    const oracles = levels.map(({ oracle }) => oracle).sort((a, b) => (a.mean ?? 0) - (b.mean ?? 0));
    const blind = highest(levels.flatMap((level) => Object.values(level.blind)));
    const estimates = [oracles[0] as Estimate, blind, reference, deprived, loss, best_trained];
    return [task, ...estimates.map(cell), has_headroom ? "yes" : "no", failed.join(", ") || "nothing"];
  });
  const headings = [
    "oracle, at worst",
    "blind, at best",
    "reference",
    "deprived",
    "loss",
    "best at level 3",
    "headroom",
  ];
  return [["task", ...headings, "fails"], ...rows];
}
