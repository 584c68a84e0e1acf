// A claim's checks, and the verdict that they come to. Each rests on an interval over trials, never on a mean alone.

import type { Populations } from "../connectome/populations.js";
import { beneath, ConfigError, didYouMean, quote } from "../errors.js";
import { compile, type Expression, NUMBER } from "../rollout/expression.js";
import { type Estimate, estimateMean, sampleOf } from "../stats/estimate.js";
import type { CheckSettings, ClaimSettings } from "./schema.js";

export type Verdict = "positive" | "null" | "wrong_direction" | "underpowered";

/** What one trial under one condition gave, by the name that expressions use. */
export type Readings = Map<string, number>;

/** One trial's, by condition. */
type Trial = ReadonlyMap<string, Readings>;

export interface CheckResult extends Pick<Estimate, "mean" | "low" | "high"> {
  value: string;
  needs: string;
  status: "holds" | "fails" | "unclear";
  otherwise: Exclude<Verdict, "positive">;
  reason: string;
}

export interface Check {
  settings: CheckSettings;
  relation: keyof typeof RELATIONS;
  expression: Expression<Trial>;
}

const RELATIONS = {
  at_least: { sign: "≥", holds: (value: number, bound: number) => value >= bound },
  above: { sign: ">", holds: (value: number, bound: number) => value > bound },
  at_most: { sign: "≤", holds: (value: number, bound: number) => value <= bound },
};

/** So many trials would all fall on one side by chance less than once in twenty. */
const ENOUGH_TO_AGREE = 6;

/** Gives the checks and the measures, and the readings that they need: populations' spikes, `timing.` of them, and `others`. */
export function compileChecks(
  claim: ClaimSettings,
  conditions: readonly string[],
  populations: Populations,
  others: readonly string[],
) {
  const needed = new Set<string>();
  const measures = new Map<string, Expression<Readings>>();
  const number = <Context>(evaluate: (context: Context) => number): Expression<Context> => ({ type: NUMBER, evaluate });

  function inCondition(name: string): Expression<Readings> {
    const [, prefix, population = name] = /^(size|timing)\.(.+)$/.exec(name) ?? [];
    const neurons = others.includes(name) || measures.has(name) ? undefined : populations.find(population);
    if (neurons && prefix === "size") return number(() => neurons.length);
    const measure = measures.get(name);
    if (measure) return measure;
    if (!neurons && !others.includes(name)) {
      const known = [
        ...populations.selectors.keys(),
        ...measures.keys(),
        ...others,
        ...conditions.map((own) => `${own}.`),
      ];
      throw new ConfigError(
        [],
        `expected a population or a measure, got ${quote(name)}; ${didYouMean(population, known)}`,
      );
    }
    needed.add(name);
    return number((readings) => readings.get(name) as number);
  }

  function inTrial(name: string): Expression<Trial> {
    const condition = conditions.find((own) => name.startsWith(`${own}.`));
    const { evaluate } = inCondition(condition ? name.slice(condition.length + 1) : name);
    return number((trial) => evaluate(trial.get(condition ?? "normal") as Readings, 0) as number);
  }

  for (const [name, source] of claim.measures)
    measures.set(
      name,
      beneath(["measures", name], () => compile(source, inCondition, NUMBER)),
    );
  const checks = claim.checks.map((settings, at): Check => {
    const [relation, second] = (Object.keys(RELATIONS) as Check["relation"][]).filter(
      (key) => settings[key] !== undefined,
    );
    if (!relation || second) throw new ConfigError(["checks", at], "expected one of at_least, above and at_most");
    return {
      settings,
      relation,
      expression: beneath(["checks", at, "value"], () => compile(settings.value, inTrial, NUMBER)),
    };
  });
  return { checks, measures, needed: [...needed], others };
}

/** `exact` if nothing random enters the trials. One in which the value has no meaning, such as 0 / 0, is left out. */
export function evaluateCheck(
  { settings, relation, expression }: Check,
  trials: readonly Trial[],
  exact: boolean,
): CheckResult {
  const values = trials.map((trial) => expression.evaluate(trial, 0) as number).filter(Number.isFinite);
  const { mean, low, high, method } = estimateMean(sampleOf(values, "trial"), { exact });
  const [{ sign, holds }, bound] = [RELATIONS[relation], settings[relation] as number];
  const ends = method === "too few" ? values.slice(0, values.length >= ENOUGH_TO_AGREE ? 1 : 0) : [low, high];
  const sides = new Set(ends.map((end) => holds(end as number, bound)));
  const status = sides.size !== 1 ? "unclear" : sides.has(true) ? "holds" : "fails";
  const { value, otherwise, reason = `${value} is not ${sign} ${bound}` } = settings;
  return { value, mean, low, high, needs: `${sign} ${bound}`, status, otherwise: otherwise ?? "null", reason };
}

/** The first check that fails decides. */
export function verdictOf(checks: readonly CheckResult[]): { verdict: Verdict; reason: string } {
  const failed = checks.find(({ status }) => status === "fails");
  if (failed) return { verdict: failed.otherwise, reason: failed.reason };
  const unclear = checks.find(({ status }) => status === "unclear");
  if (!unclear) return { verdict: "positive", reason: "every check holds" };
  const why = unclear.mean === null ? "it has no value in any trial" : "add trials";
  return {
    verdict: "underpowered",
    reason: `these trials cannot tell whether ${unclear.value} is ${unclear.needs}; ${why}`,
  };
}
