// Works out measures and checks from the record of an episode.

import { ConfigError, didYouMean, type KeyPath, movedBeneath, quote } from "../errors.js";
import { compile, type Expression, NUMBER, TRUTH, type Type, type Value } from "./expression.js";
import { type MeasureConfig, SUMMARIES, type SummaryName } from "./measure-schema.js";
import { findVariable, VARIABLE_NAMES, type Variable } from "./variables.js";

export interface Episode {
  steps: number;
  /** Ticks of perceptual delay. */
  delay: number;
  /** From the reset on. */
  series: Map<string, Value[]>;
  /** The measures that have been worked out. */
  known: Map<string, Value>;
}

type Formula = Expression<[episode: Episode, step: number]>;

const sum = (values: Value[]) => values.reduce<number>((total, value) => total + Number(value), 0);
const extreme = (pick: (a: number, b: number) => number) => (values: Value[]) =>
  values.length > 0 ? values.map(Number).reduce((a, b) => pick(a, b)) : Number.NaN;

/** Over no steps, all but a sum and a count are NaN, which fails every comparison. */
const SUMMARISE: Record<SummaryName, (values: Value[]) => Value> = {
  mean: (values) => sum(values) / values.length,
  sum,
  max: extreme(Math.max),
  min: extreme(Math.min),
  first: (values) => values[0] ?? Number.NaN,
  last: (values) => values.at(-1) ?? Number.NaN,
  distinct: (values) => new Set(values).size,
};

interface Given {
  /** All that can be named. */
  measures: Record<string, MeasureConfig>;
  /** Those whose values are wanted. */
  reported: readonly string[];
  checks?: Record<string, string>;
  brain_checks?: Record<string, string>;
}

export class Formulas {
  /** What must be recorded, by series. */
  readonly variables = new Map<string, Variable>();
  readonly checks: Record<string, (episode: Episode) => boolean>;
  readonly reported: Record<string, (episode: Episode) => number>;
  readonly #measures = new Map<string, Formula | "under way">();

  constructor(private readonly given: Given) {
    const { checks = {}, brain_checks = {}, reported } = given;
    const all = Object.entries({ checks, brain_checks }).flatMap(([key, section]) =>
      Object.entries(section).map(([name, text]) => {
        const holds = this.#condition(text, [key, name]);
        return [name, (episode: Episode) => holds([episode, episode.steps])];
      }),
    );
    this.checks = Object.fromEntries(all);
    this.reported = Object.fromEntries(
      reported.map((name) => {
        const measure = this.#lookUp(name);
        return [name, (episode: Episode) => Number(measure.evaluate([episode, episode.steps]))];
      }),
    );
  }

  checksFor(hasValences: boolean): string[] {
    return Object.keys(hasValences ? this.checks : (this.given.checks ?? {}));
  }

  #condition(text: string, path: KeyPath) {
    const { evaluate } = this.#compile(text, path, TRUTH);
    return (moment: [Episode, number]) => evaluate(moment) === true;
  }

  #compile(text: string, path: KeyPath, wanted?: Type): Formula {
    try {
      return compile(text, (name) => this.#lookUp(name), wanted);
    } catch (error) {
      // A mistake in a measure that it names has its place already.
      throw error instanceof ConfigError && error.path.length > 0 ? error : movedBeneath(path, error);
    }
  }

  #lookUp(name: string): Formula {
    const { measures } = this.given;
    if (Object.hasOwn(measures, name)) {
      const known = this.#measures.get(name);
      if (known === "under way") throw new ConfigError([], `${name} depends on itself`);
      this.#measures.set(name, "under way");
      const formula = known ?? this.#measure(name, measures[name] as MeasureConfig);
      this.#measures.set(name, formula);
      return formula;
    }
    const variable = findVariable(name);
    if (!variable) {
      const hint = didYouMean(name, [...Object.keys(measures), ...VARIABLE_NAMES]);
      throw new ConfigError([], `expected a measure or a variable, got ${quote(name)}; ${hint}`);
    }
    this.variables.set(variable.series, variable);
    return {
      type: variable.type,
      evaluate: ([{ series, delay }, step]) => series.get(variable.series)?.[variable.at(step, delay)] as Value,
    };
  }

  #measure(name: string, measure: MeasureConfig): Formula {
    const path = ["measures", name];
    if (typeof measure === "string") return this.#compile(measure, path);
    const summary = SUMMARIES.find((key) => key in measure) as SummaryName;
    const formula = this.#compile(measure[summary] as string, [...path, summary]);
    const picksOne = summary === "first" || summary === "last";
    if (formula.type.kind === "text" && !picksOne && summary !== "distinct")
      throw new ConfigError([...path, summary], `expected a number, or true or false, but ${measure[summary]} is text`);
    const counts = measure.among === undefined ? () => true : this.#condition(measure.among, [...path, "among"]);
    return {
      type: picksOne ? formula.type : NUMBER,
      evaluate: ([episode]) => {
        if (!episode.known.has(name)) {
          const values: Value[] = [];
          for (let step = 1; step <= episode.steps; step++)
            if (counts([episode, step])) values.push(formula.evaluate([episode, step]));
          episode.known.set(name, SUMMARISE[summary](values));
        }
        return episode.known.get(name) as Value;
      },
    };
  }
}
