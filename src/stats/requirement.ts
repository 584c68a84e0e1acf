// The conditions of a verdict. One on an estimate holds only if it holds over the whole interval.

import { type Estimate, orNull } from "./estimate.js";

export interface Requirement {
  name: string;
  /** Null where it could not be measured, which does not meet any bound. */
  value: number | null;
  /** Only an estimate has these. They are null where there were too few units, which meets no bound either. */
  low?: number | null;
  high?: number | null;
  needs: string;
  holds: boolean;
}

/** So that a difference of two rates is not refused for its rounding. */
const SLACK = 1e-9;
const TESTS = {
  "≥": (value: number, bound: number) => value >= bound - SLACK,
  "≤": (value: number, bound: number) => value <= bound + SLACK,
  ">": (value: number, bound: number) => value > bound + SLACK,
};

/** A plain number is for what is known exactly, such as a count of worlds. */
export function needs(
  name: string,
  measured: number | Pick<Estimate, "mean" | "low" | "high">,
  relation: keyof typeof TESTS,
  bound: number,
): Requirement {
  const wanted = `${relation} ${bound}`;
  if (typeof measured === "number")
    return { name, value: orNull(measured), needs: wanted, holds: TESTS[relation](measured, bound) };
  const { mean, low, high } = measured;
  const worst = relation === "≤" ? high : low;
  return { name, value: mean, low, high, needs: wanted, holds: worst !== null && TESTS[relation](worst, bound) };
}
