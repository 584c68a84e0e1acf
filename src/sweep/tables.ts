// An attribution's or a design's findings as tables of text, for the terminal and the report alike. The first row is the headings.

import { MEASURES } from "../rollout/measures.js";
import type { Estimate } from "../stats/estimate.js";
import { decimals, formatEstimate, formatP } from "../stats/format.js";
import type { Attribution } from "./attribution/tally.js";
import { formatInterval, formatValue } from "./format.js";
import type { Sensitivity } from "./sensitivity.js";

export const LESION_CAVEAT =
  "A lesion at test time shows what this policy uses. Only training without the part shows what the task needs.";

/** The plan's own measures, and then the chief built-in ones. */
export function chiefMeasures(all: object): string[] {
  const own = Object.keys(all).filter((name) => !(name in MEASURES));
  return [...own, ...("score" in all ? ["score", "survival"] : ["survival", "return"])];
}

/** From the largest in size to the smallest. */
export const rankedBy = <T>(items: readonly T[], read: (item: T) => Estimate | undefined) =>
  items.toSorted((a, b) => Math.abs(read(b)?.mean ?? 0) - Math.abs(read(a)?.mean ?? 0));

const signed = (metric: string, estimate: Estimate | undefined) =>
  estimate ? [formatValue(metric, estimate.mean, true), formatInterval(metric, estimate)] : [];

export const factorsTable = ({ factors, total }: Attribution, metric: string): string[][] => [
  [metric.replaceAll("_", " "), "adds", "95%", "p, Holm"],
  ...rankedBy(factors, ({ effects }) => effects[metric]).map(({ name, effects }) => [
    name,
    ...signed(metric, effects[metric]),
    formatP(effects[metric]?.p_holm ?? null),
  ]),
  ["all together", ...signed(metric, total[metric]), ""],
];

/** Only those that differ from zero. */
export const interactionsTable = ({ interactions }: Attribution, metric: string, most: number): string[][] => [
  ["pair", "they", "interaction", "95%"],
  ...rankedBy(interactions, ({ effects }) => effects[metric])
    .filter(({ effects }) => (effects[metric]?.p_holm ?? 1) < 0.05)
    .slice(0, most)
    .map(({ names, effects }) => [
      names.join(" and "),
      (effects[metric]?.mean ?? 0) > 0 ? "add more together" : "add less together",
      ...signed(metric, effects[metric]),
    ]),
];

export const sensitivityTable = (sensitivity: Sensitivity, metric: string): string[][] => [
  [metric.replaceAll("_", " "), "alone", "with interactions"],
  ...rankedBy(Object.entries(sensitivity[metric] ?? {}), ([, { total }]) => total).map(([key, { first, total }]) => [
    key,
    ...[first, total].map((index) => formatEstimate(index, decimals(2))),
  ]),
];
