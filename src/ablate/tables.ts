// A study's conclusions as tables of text, for the terminal and the report alike.

import {
  decimals,
  formatCount,
  formatCounted,
  formatEstimate,
  formatNumber,
  formatP,
  percents,
} from "../stats/format.js";
import { formatEffectSize } from "../sweep/format.js";
import { lowestPassing } from "./probes.js";
import type { StudyResult } from "./results.js";
import { NOISE_LEVELS } from "./study.js";

export interface Table {
  caption: string;
  /** The first is the headings. */
  rows: string[][];
}

const [percent, decimal] = [percents(1), decimals(2)];

function variantTable({ variants, runs, underpowered, curriculum }: StudyResult): Table {
  const rows = variants.map((variant) => [
    variant.name,
    variant.weights === null ? "" : formatCount(variant.weights),
    formatEstimate(variant.survival, percent),
    formatEstimate(variant.return, decimal),

    formatEstimate(variant.episode_success, percent),
    formatNumber(variant.suite_success.mean, percent),
    variant.confounds.join(", "),
  ]);
  const warnings = [
    underpowered && "This is underpowered.",
    curriculum.length > 0 && "The brains were trained on scenarios' starts.",
  ];
  return {
    caption: [
      `Means over ${formatCounted(runs, "training run")}, with 95% intervals. Those of the scripted policies are over episodes.`,
      ...warnings.filter(Boolean),
    ].join(" "),
    rows: [["variant", "weights", "survival", "return", "core episodes", "core suite", "confounded by"], ...rows],
  };
}

function differenceTables({ variants }: StudyResult): Table[] {
  const rows = variants.flatMap((variant) => {
    const cells = (["survival", "return", "episode_success"] as const).flatMap((outcome) => {
      const { difference } = variant[outcome];
      return difference
        ? [formatEstimate(difference, outcome === "return" ? decimal : percent, true), formatP(difference.p_holm)]
        : [];
    });
    return cells.length > 0 ? [[variant.name, ...cells, formatEffectSize(variant.return.cohens_d)]] : [];
  });
  const caption = `Differences from ${variants[0]?.name}, with Welch's 95% intervals. Each p is adjusted by Holm's method, and d is for return.`;
  return rows.length > 0
    ? [{ caption, rows: [["variant", "survival", "p", "return", "p", "core episodes", "p", "d"], ...rows] }]
    : [];
}

function scoreTables({ variants }: StudyResult): Table[] {
  const rows = variants.flatMap(({ name, score }) => {
    const against = score?.difference
      ? [formatEstimate(score.difference, decimal, true), formatP(score.difference.p_holm)]
      : ["", ""];
    return score ? [[name, formatEstimate(score, decimal), ...against]] : [];
  });
  const caption = `Scores, and their differences from ${variants[0]?.name}.`;
  return rows.length > 0 ? [{ caption, rows: [["variant", "score", "difference", "p"], ...rows] }] : [];
}

function noiseTables({ noise_matrix }: StudyResult): Table[] {
  return Object.entries(noise_matrix ?? {}).map(
    ([name, { cells, row_means, column_means, mean, diagonal, off_diagonal }]) => {
      const format = name === "return" ? decimal : percent;
      const rows = cells.map((row, at) => [
        NOISE_LEVELS[at] as string,
        ...[...row, row_means[at] as number].map(format),
      ]);
      return {
        caption: `Noise matrix of ${name.replace("_", " ")}: diagonal ${format(diagonal)}, off-diagonal ${format(off_diagonal)}.`,
        rows: [
          ["trained \\ evaluated", ...NOISE_LEVELS, "mean"],
          ...rows,
          ["mean", ...[...column_means, mean].map(format)],
        ],
      };
    },
  );
}

function probeTables({ probes }: StudyResult): Table[] {
  const rows = Object.entries(lowestPassing(probes)).map(([name, level]) => [
    name,
    level === null ? "none" : `v${level}`,
  ]);
  return probes.length > 0
    ? [{ caption: "Interface sufficiency.", rows: [["proposer", "lowest passing interface"], ...rows] }]
    : [];
}

const claimTables = ({ claims }: StudyResult): Table[] =>
  claims.map(({ claim, status, requirements, caveats, baselines }) => ({
    caption: `${claim}: ${[status, ...caveats].join("; ")}. On its scenarios stay scores ${percent(baselines.stay)} and random ${percent(baselines.random)}.`,
    rows: [
      ["condition", "measured, with its 95% interval", "needs", ""],
      ...requirements.map(({ name, value, low, high = null, needs, holds }) => [
        name,
        low === undefined ? formatNumber(value, String) : formatEstimate({ mean: value, low, high }, decimals(3)),
        needs,
        holds ? "holds" : "fails",
      ]),
    ],
  }));

export const tablesOf = (result: StudyResult): Table[] => [
  ...scoreTables(result),
  variantTable(result),
  ...differenceTables(result),
  ...noiseTables(result),
  ...probeTables(result),
  ...claimTables(result),
];
