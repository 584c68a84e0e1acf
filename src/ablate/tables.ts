// A study's conclusions as tables of text, for the terminal and the report alike.

import { formatCount, formatEffectSize } from "../sweep/format.js";
import type { OverRuns } from "./comparison.js";
import { lowestPassing } from "./probes.js";
import type { StudyResult } from "./results.js";
import { NOISE_LEVELS } from "./study.js";

export interface Table {
  caption: string;
  /** The first is the headings. */
  rows: string[][];
}

const percent = (share: number) => `${(100 * share).toFixed(1)}%`;
const decimal = (value: number) => value.toFixed(2);

const withInterval = ({ mean, low, high }: OverRuns, format: typeof decimal) =>
  low === null || high === null
    ? format(mean)
    : `${format(mean)} [${format(low)}, ${format(high)}]`.replace(/%(?=[,\]])/g, "");

function variantTable({ variants, runs, underpowered, curriculum }: StudyResult): Table {
  const rows = variants.map((variant) => [
    variant.name,
    variant.weights === null ? "" : formatCount(variant.weights),
    withInterval(variant.survival, percent),
    withInterval(variant.return, decimal),
    formatEffectSize(variant.return.cohens_d),
    withInterval(variant.episode_success, percent),
    percent(variant.suite_success.mean),
    variant.confounds.join(", "),
  ]);
  const warnings = [
    underpowered && "This is underpowered.",
    curriculum.length > 0 && "The brains were trained on scenarios' starts.",
  ];
  return {
    caption: [
      `Means over ${runs} training seeds, with 95% intervals; d is for return, against ${variants[0]?.name}.`,
      ...warnings.filter(Boolean),
    ].join(" "),
    rows: [["variant", "weights", "survival", "return", "d", "core episodes", "core suite", "confounded by"], ...rows],
  };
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
      ["condition", "measured", "needs", ""],
      ...requirements.map(({ name, value, needs, holds }) => [
        name,
        value === null ? "–" : String(Number(value.toFixed(3))),
        needs,
        holds ? "holds" : "fails",
      ]),
    ],
  }));

export const tablesOf = (result: StudyResult): Table[] => [
  variantTable(result),
  ...noiseTables(result),
  ...probeTables(result),
  ...claimTables(result),
];
