// A claim, and the measured conditions on which it is allowed.

import type { Requirement } from "../stats/requirement.js";
import { FULL } from "./study.js";
import type { Subjects } from "./subjects.js";

export interface Verdict {
  claim: string;
  /** "qualified" is allowed only with its `caveats` stated. */
  status: "allowed" | "qualified" | "not allowed";
  requirements: Requirement[];
  caveats: string[];
  /** Episode success on the claim's scenarios. */
  baselines: { stay: number; random: number };
}

export const FEWEST_RUNS = 3;

export function verdictOn(
  subjects: Subjects,
  claim: string,
  scenarios: string[],
  requirements: Requirement[],
  ownCaveats: string[] = [],
): Verdict {
  const caveats = [...ownCaveats];
  if (subjects.study.runs < FEWEST_RUNS) caveats.push(`underpowered: fewer than ${FEWEST_RUNS} training seeds`);
  if (subjects.recipeOf(FULL).curriculum.some(({ name }) => scenarios.includes(name)))
    caveats.push("trained on these scenarios' starts");
  const status = requirements.some(({ holds }) => !holds)
    ? "not allowed"
    : caveats.length > 0
      ? "qualified"
      : "allowed";
  const [stay = 0, random = 0] = ["stay", "random"].flatMap((name) => subjects.successes(name, scenarios));
  return { claim, status, requirements, caveats, baselines: { stay, random } };
}
