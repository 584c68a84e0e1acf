import type { Range } from "../../config/seeds.js";
import type { World } from "../../config/world.js";
import { type Agent, type Models, policyOf, subjectOf } from "../../policies/agent.js";
import type { PlanMeasures } from "../../rollout/measures.js";
import { EpisodeRunner, lifetimeOf, type RunnerOptions } from "../../rollout/runner.js";
import type { AttributionDesign } from "../attribution/plan.js";
import type { Label } from "./axes.js";
import type { SampledDesign } from "./design.js";

export interface Condition extends Agent {
  name: string;
  /** Its level on each of the plan's axes. */
  labels: Label[];
  /** Its value of each key of a sampled design. */
  sampled?: Record<string, number> | undefined;
  world: World;
  /** The index of the condition that it is compared with. */
  control: number | null;
}

export interface Plan {
  title: string | null;
  seeds: Range[];
  /** Of each seed. */
  episodes: number;
  axes: { key: string; labels: Label[] }[];
  conditions: Condition[];
  measures: PlanMeasures;
  occupancy: boolean;
  /** If its conditions were chosen for one analysis. */
  design?: SampledDesign | AttributionDesign | undefined;
  models: Models;
}

export const subjectsOf = ({ conditions, models }: Pick<Plan, "conditions" | "models">) =>
  conditions.map((condition) => subjectOf(condition, models, condition.world));

export const runnerOf = (plan: Pick<Plan, "conditions" | "models">, options?: RunnerOptions) =>
  new EpisodeRunner(subjectsOf(plan), options);

export const lifetimeOfCondition = (condition: Condition, models: Models) =>
  lifetimeOf({ policy: policyOf(condition, models), world: condition.world });

/** Those of all its brains. */
export const activityNamesIn = ({ conditions, models }: Pick<Plan, "conditions" | "models">) => [
  ...new Set(
    [...new Set(conditions.map((condition) => policyOf(condition, models)))].flatMap(
      ({ activityNames = [] }) => activityNames,
    ),
  ),
];

/** Gives a function that has worlds share the sections in which they agree. A design has thousands, on every thread. */
export function sectionSharer(): (world: World) => World {
  const known = new Map<string, unknown>();
  const shared = (section: unknown) => {
    const text = JSON.stringify(section);
    if (!known.has(text)) known.set(text, section);
    return known.get(text);
  };
  return (world) =>
    Object.fromEntries(
      Object.entries(world).map(([key, own]) => [key, typeof own === "object" ? shared(own) : own]),
    ) as World;
}
