// A claim, and the measured conditions on which it is allowed.

export interface Requirement {
  name: string;
  /** Null where it could not be measured, which does not meet any bound. */
  value: number | null;
  needs: string;
  holds: boolean;
}

export interface Verdict {
  claim: string;
  /** "qualified" is allowed only with its `caveats` stated. */
  status: "allowed" | "qualified" | "not allowed";
  requirements: Requirement[];
  caveats: string[];
  /** Episode success on the claim's scenarios. */
  baselines: { stay: number; random: number };
}

/** So that a difference of two rates is not refused for its rounding. */
const SLACK = 1e-9;

const TESTS = {
  "≥": (value: number, bound: number) => value >= bound - SLACK,
  "≤": (value: number, bound: number) => value <= bound + SLACK,
  ">": (value: number, bound: number) => value > bound + SLACK,
};

export const needs = (name: string, value: number, relation: keyof typeof TESTS, bound: number): Requirement => ({
  name,
  value: Number.isFinite(value) ? value : null,
  needs: `${relation} ${bound}`,
  holds: TESTS[relation](value, bound),
});

export function judge(
  claim: string,
  requirements: Requirement[],
  caveats: string[],
  baselines: Verdict["baselines"],
): Verdict {
  const status = requirements.some(({ holds }) => !holds)
    ? "not allowed"
    : caveats.length > 0
      ? "qualified"
      : "allowed";
  return { claim, status, requirements, caveats, baselines };
}
