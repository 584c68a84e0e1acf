// An assay's results as text, for the terminal and the report.

import { formatCounted, formatEstimate, formatNumber } from "../stats/format.js";
import type { AssayResult, ClaimResult } from "./play.js";

const figure = (value: number) => String(Number(value.toPrecision(4)));

export const summaryOf = ({ claims, verdicts }: AssayResult) =>
  `Of ${formatCounted(claims.length, "claim")}: ${Object.entries(verdicts)
    .flatMap(([verdict, count]) => (count > 0 ? `${count} ${verdict}` : []))
    .join(", ")}.`;

/** Each table starts with its headings. */
export const verdictRows = ({ claims }: AssayResult) => [
  ["claim", "verdict", "reason"],
  ...claims.map(({ name, verdict, reason }) => [name, verdict, reason]),
];

export const checkRows = ({ checks }: ClaimResult) => [
  ["check", "found [95%]", "needs", ""],
  ...checks.map((own) => [
    own.value,
    own.low === own.high ? formatNumber(own.mean, figure) : formatEstimate(own, figure),
    own.needs,
    own.status,
  ]),
];

export const conditionRows = ({ conditions }: ClaimResult) => [
  ["condition", ...Object.keys(conditions[0]?.means ?? {})],
  ...conditions.map(({ name, means }) => [name, ...Object.values(means).map((mean) => formatNumber(mean, figure))]),
];
