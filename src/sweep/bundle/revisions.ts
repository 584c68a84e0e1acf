// Mends that changed what some conditions do. A bundle records the revision that played it, so that nothing
// replays an old episode by a new rule, or adds new episodes to old ones.

import { resolveLesion, SENSES } from "../../config/lesions.js";
import { policyOf } from "../../policies/agent.js";
import { registry } from "../../registry/index.js";
import type { Condition, Plan } from "../plan/plan.js";

export const REVISION = 2;

interface Mend {
  /** The first revision that has it. */
  revision: number;
  affects(condition: Condition, plan: Plan): boolean;
  /** What was wrong before. */
  fault: string;
  /** Whether the stored condition still plays as it did, and only its label misled. */
  replays?: true;
}

const covers = (lesion: readonly string[], signals: readonly string[]) =>
  signals.every((signal) => lesion.includes(signal));

/** Those of lesions. Each policy declares its own. */
const MENDS: Mend[] = [
  {
    revision: 2,
    affects: ({ lesion }) => covers(lesion, ["shelter_role_level", ...(SENSES.vision ?? [])]),
    fault: "a lesion of vision also blanked shelter_role_level, a sense of the body",
    replays: true,
  },
  {
    revision: 2,
    affects: ({ lesion, ...agent }, { models }) =>
      Object.entries(SENSES).some(
        ([sense, own]) =>
          covers(lesion, own) && !covers(lesion, resolveLesion([sense], policyOf(agent, models).extensions)),
      ),
    fault: "a lesioned sense still reached the policy through its inner state",
    replays: true,
  },
];

export interface Outdated extends Pick<Mend, "fault" | "replays"> {
  conditions: Condition[];
}

/** The mends since `revision` that matter to a plan. */
export function outdatedIn({ plan, revision }: { plan: Plan; revision: number }): Outdated[] {
  const found = new Map<string, Outdated>();
  for (const condition of revision < REVISION ? plan.conditions : []) {
    const ofPolicy = policyOf(condition, plan.models).mendsIn?.(condition.world) ?? [];
    for (const mend of [...ofPolicy, ...MENDS.filter(({ affects }) => affects(condition, plan))]) {
      if (mend.revision <= revision) continue;
      if (!found.has(mend.fault)) found.set(mend.fault, { ...mend, conditions: [] });
      found.get(mend.fault)?.conditions.push(condition);
    }
  }
  return [...found.values()];
}

/** The conditions that cannot be played again as they were. */
export const unplayableIn = (spec: { plan: Plan; revision: number }) =>
  new Set(outdatedIn(spec).flatMap(({ conditions, replays }) => (replays ? [] : conditions)));

/** What the same words in a plan resolve to in every revision. */
export const withoutMends = (condition: Condition): Condition => ({
  ...condition,
  lesion: condition.lesion.filter(
    (signal) => signal !== "shelter_role_level" && registry.signals.some((base) => base === signal),
  ),
});

const MOST_NAMED = 5;

export function describeOutdated({ conditions, fault, replays }: Outdated): string {
  const names = conditions.slice(0, MOST_NAMED).map(({ name }) => JSON.stringify(name));
  const more = conditions.length > MOST_NAMED ? ` and ${conditions.length - MOST_NAMED} more` : "";
  const outcome = replays ? "should be swept again" : "cannot be played again, and should be swept anew";
  return `${names.join(", ")}${more} ${outcome}: in the version that made this bundle, ${fault}`;
}
