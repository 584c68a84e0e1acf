// Which of a sweep's episodes are not independent: those of one life, and those on one map of a pool.

import type { Rows } from "../rollout/rows.js";
import { type Condition, lifetimeOfCondition, type Plan } from "./plan/plan.js";

export const hasPools = ({ conditions }: Plan) => conditions.some(({ world }) => "pool" in world.map);

const greatestDivisor = (a: number, b: number): number => (b === 0 ? a : greatestDivisor(b, a % b));

/** How many episodes in a row make one unit of a condition's values or, if `paired`, of its differences. */
export function lifeOf(plan: Plan, condition: Condition, paired: boolean): number {
  const control = plan.conditions[(paired ? condition.control : null) ?? -1] ?? condition;
  const [own = 1, other = 1] = [condition, control].map((each) =>
    Math.min(plan.episodes, lifetimeOfCondition(each, plan.models)),
  );
  return Math.min(plan.episodes, (own / greatestDivisor(own, other)) * other);
}

/** Numbers the life of each of the first `count` rows. A chunk holds whole lives. */
export function livesIn({ episode }: Rows, count: number, lifetime: number): { lifeOf: Int32Array; lives: number } {
  let lives = 0;
  const numbers = Int32Array.from({ length: count }, (_, row) =>
    (episode[row] as number) % lifetime === 0 ? lives++ : lives - 1,
  );
  return { lifeOf: numbers, lives };
}
