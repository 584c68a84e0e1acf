// Estimates, as people read them.

import type { Estimate } from "./estimate.js";

export const NOT_KNOWN = "–";

export const formatCount = (count: number) => Math.round(count).toLocaleString("en-US");

/** Such as "1 trial" or "1,000 trials". */
export const formatCounted = (count: number, noun: string) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

export type NumberFormat = (value: number) => string;

const withoutMinusZero = (digits: string) => digits.replace(/^-(?=[0.]+$)/, "");

export const decimals =
  (digits: number): NumberFormat =>
  (value) =>
    withoutMinusZero(value.toFixed(digits));

export const percents =
  (digits: number): NumberFormat =>
  (share) =>
    `${decimals(digits)(100 * share)}%`;

export const formatNumber = (value: number | null, format: NumberFormat, signed = false) =>
  value === null ? NOT_KNOWN : `${signed && value > 0 ? "+" : ""}${format(value)}`;

type Ends = Pick<Estimate, "mean" | "low" | "high">;

/** Rounding never closes an interval that has a width. */
export function formatInterval({ mean, low, high }: Ends, format: NumberFormat): string {
  if (low === null || high === null) return mean === null ? "" : "[too few]";
  const ends = [low, high].map(format);
  if (ends[0] !== ends[1] || low === high) return `[${ends.join(", ").replaceAll("%", "")}]`;
  const factor = ends[0]?.endsWith("%") ? 100 : 1;
  const digits = Math.min(20, 1 - Math.floor(Math.log10(factor * (high - low))));
  return `[${[low, high].map((end) => decimals(digits)(factor * end)).join(", ")}]`;
}

export const formatEstimate = (estimate: Ends, format: NumberFormat, signed = false) =>
  `${formatNumber(estimate.mean, format, signed)} ${formatInterval(estimate, format)}`.trimEnd();

export const formatP = (p: number | null) => (p !== null && p < 0.001 ? "<0.001" : formatNumber(p, decimals(3)));

/** Such as "60 lives". */
export const formatUnits = ({ unit, units }: Pick<Estimate, "unit" | "units">) =>
  `${formatCount(units)} ${units === 1 ? unit : unit === "life" ? "lives" : `${unit}s`}`;
