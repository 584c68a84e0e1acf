// Turns a plan of one condition into one with a condition for each combination of lesions.

import * as z from "zod";
import { LESION_GROUPS, resolveLesion } from "../../config/lesions.js";
import { LIMITS } from "../../config/limits.js";
import { spelling } from "../../config/parsing.js";
import { shuffled } from "../../config/randomise.js";
import { countSeeds } from "../../config/seeds.js";
import { beneath, ConfigError, didYouMean, quote } from "../../errors.js";
import { policyOf, subjectOf } from "../../policies/agent.js";
import { registry } from "../../registry/index.js";
import { SENSE_NAMES } from "../../registry/signals.js";
import type { Policy } from "../../rollout/policy.js";
import { combinationsIn } from "../../stats/shapley.js";
import { VARIANT } from "../plan/axes.js";
import type { Condition, Plan } from "../plan/plan.js";

export const attributionDesignSchema = z.object({
  kind: z.literal("attribution"),
  factors: z.array(z.string()),
  /** Null if every combination is played. Each order is followed by its reverse. */
  orders: z.array(z.array(z.int())).nullable(),
});
export type AttributionDesign = z.output<typeof attributionDesignSchema>;

const MOST_IN_FULL = 10;
const USUAL_ORDERS = 64;

function factorsOf(over: readonly string[], { policy }: Condition, { modules = [] }: Policy): string[] {
  const sets: Record<string, readonly string[]> = { senses: SENSE_NAMES, modules, signals: registry.signals };
  const signals = [
    ...registry.signals,
    ...registry.extensions.signals.map(({ name }) => name),
    ...registry.retina.map(({ name }) => name),
  ];
  const known = [...Object.keys(sets), ...modules, ...LESION_GROUPS, ...signals];
  const factors = over.flatMap((typed) => {
    const name = spelling(typed);
    if (name === "modules" && modules.length === 0)
      throw new ConfigError([], `expected a brain for modules, got the policy ${policy}`);
    if (known.includes(name)) return Object.hasOwn(sets, name) ? (sets[name] ?? []) : name;
    throw new ConfigError(
      [],
      `expected a sense, a signal or a module of ${policy}, got ${quote(typed)}; ${didYouMean(name, known)}`,
    );
  });
  const twice = factors.find((name, index) => factors.indexOf(name) < index);
  if (twice) throw new ConfigError([], `expected each factor once, got ${twice} twice`);
  return factors;
}

/** An order and its reverse err in opposite ways. */
const ordersOf = (factors: number, count: number) =>
  Array.from({ length: count / 2 }, (_, seed) => [...shuffled(factors, seed)]).flatMap((order) => [
    order,
    order.toReversed(),
  ]);

export function attributionPlan(plan: Plan, over: readonly string[], permutations?: number): Plan {
  const [base, other] = plan.conditions as [Condition, Condition?];
  if (other) throw new ConfigError([], `expected a plan of one condition to attribute, got ${plan.conditions.length}`);
  const policy = policyOf(base, plan.models);
  const factors = beneath(["over"], () => factorsOf(over, base, policy));
  if (base.interventions?.length === LIMITS.interventions && factors.some((name) => policy.modules?.includes(name)))
    throw new ConfigError(["interventions"], `expected under ${LIMITS.interventions}, as silencing modules takes one`);
  const count = permutations ?? (factors.length > MOST_IN_FULL ? USUAL_ORDERS : 0);
  const most = 2 * Math.floor((LIMITS.conditions - 2) / Math.max(1, factors.length - 1) / 2);
  if (count % 2 === 1 || count > most)
    throw new ConfigError(["permutations"], `expected an even number up to ${most}, got ${count}`);
  const orders = count > 0 ? ordersOf(factors.length, count) : null;
  const combinations = orders
    ? combinationsIn(orders)
    : Array.from({ length: 2 ** factors.length }, (_, bits) => [...factors.keys()].filter((at) => (bits >>> at) & 1));
  const episodes = countSeeds(plan.seeds) * plan.episodes * combinations.length;
  if (episodes > LIMITS.episodes)
    throw new ConfigError(["seeds"], `expected at most ${LIMITS.episodes} episodes in all, got ${episodes}`);

  const conditions = combinations.map((lacking, index): Condition => {
    const names = lacking.map((at) => factors[at] as string);
    const { modules: silence = [], senses = [] } = Object.groupBy(names, (name) =>
      policy.modules?.includes(name) ? "modules" : "senses",
    );
    const interventions = [...(base.interventions ?? []), ...(silence.length > 0 ? [{ silence }] : [])];
    const agent = {
      ...base,
      lesion: resolveLesion([...base.lesion, ...senses], policy.extensions),
      ...(interventions.length > 0 && { interventions }),
    };
    const step = `order ${Math.floor((index - 2) / (factors.length - 1))}, without ${names.length}`;
    const name = index === 0 ? "intact" : !orders ? `without ${names.join("+")}` : index === 1 ? "without all" : step;
    return {
      ...agent,
      name,
      labels: [name],
      world: subjectOf(agent, plan.models, base.world).world,
      control: index === 0 ? null : 0,
    };
  });
  const axes = [{ key: VARIANT, labels: conditions.map(({ name }) => name) }];
  return {
    ...plan,
    title: plan.title ?? `What ${base.policy} uses`,
    axes,
    conditions,
    design: { kind: "attribution", factors, orders },
  };
}
