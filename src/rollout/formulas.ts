// Works out measures and checks from the record of an episode.

import { ConfigError, didYouMean, type KeyPath, movedBeneath, quote } from "../errors.js";
import { compile, type Expression, NUMBER, TRUTH, type Type, type Value } from "./expression.js";
import { type MeasureConfig, SUMMARIES, type SummaryName } from "./measure-schema.js";
import type { MeasureKind } from "./measures.js";
import { findVariable, VARIABLE_NAMES, type Variable } from "./variables.js";

export interface Episode {
  steps: number;
  /** Ticks of perceptual delay. */
  delay: number;
  /** For each of `variables`, from the reset on. */
  series: Value[][];
  /** The measures that have been worked out. */
  known: Map<string, Value>;
}

type Formula = Expression<Episode>;

type AtStep<T> = (episode: Episode, step: number) => T;

/** Over no steps, all but a sum and a count are NaN, which fails every comparison. */
function summarise(
  summary: SummaryName,
  episode: Episode,
  valueAt: AtStep<Value>,
  counts: AtStep<boolean> | undefined,
): Value {
  const { steps } = episode;
  const seen = summary === "distinct" ? new Set<Value>() : undefined;
  let count = 0;
  let total = 0;
  const adds = summary === "sum" || summary === "mean";
  const picksOne = summary === "first" || summary === "last";
  for (let nth = 1; nth <= steps; nth++) {
    const step = summary === "last" ? steps + 1 - nth : nth;
    if (counts && !counts(episode, step)) continue;
    const value = valueAt(episode, step);
    if (picksOne) return value;
    count++;
    if (seen) seen.add(value);
    else if (adds) total += typeof value === "number" ? value : value ? 1 : 0;
    else total = count === 1 ? +value : summary === "max" ? Math.max(total, +value) : Math.min(total, +value);
  }
  if (seen || summary === "sum") return seen?.size ?? total;
  return count === 0 ? Number.NaN : summary === "mean" ? total / count : total;
}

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
        return [name, (episode: Episode) => holds(episode, episode.steps)];
      }),
    );
    this.checks = Object.fromEntries(all);
    this.reported = Object.fromEntries(
      reported.map((name) => {
        const measure = this.#lookUp(name);
        return [name, (episode: Episode) => Number(measure.evaluate(episode, episode.steps))];
      }),
    );
  }

  /** Those of the measures that were needed. */
  get definitions(): Record<string, MeasureConfig> {
    return Object.fromEntries(
      [...this.#measures.keys()].map((name) => [name, this.given.measures[name] as MeasureConfig]),
    );
  }

  /** What a measure's values can be, as far as its form shows. */
  kindOf(name: string): MeasureKind | "text" {
    const [measure, { kind }] = [this.given.measures[name] as MeasureConfig, this.#lookUp(name).type];
    if (kind !== NUMBER.kind) return kind === "text" ? kind : "truth";
    if (typeof measure === "string") return "number";
    const ofTruths = (text: string | undefined) =>
      text !== undefined && this.#compile(text, []).type.kind === TRUTH.kind;
    if (measure.distinct !== undefined || ofTruths(measure.sum)) return "count";
    return ofTruths(measure.mean) ? "share" : ofTruths(measure.max ?? measure.min) ? "truth" : "number";
  }

  checksFor(hasValences: boolean): string[] {
    return Object.keys(hasValences ? this.checks : (this.given.checks ?? {}));
  }

  #condition(text: string, path: KeyPath) {
    const { evaluate } = this.#compile(text, path, TRUTH);
    return (episode: Episode, step: number) => evaluate(episode, step) === true;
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
    const [index, { type, at }] = [[...this.variables.keys()].indexOf(variable.series), variable];
    return { type, evaluate: ({ series, delay }, step) => (series[index] as Value[])[at(step, delay)] as Value };
  }

  #measure(name: string, measure: MeasureConfig): Formula {
    const path = ["measures", name];
    if (typeof measure === "string") return this.#compile(measure, path);
    const summary = SUMMARIES.find((key) => key in measure) as SummaryName;
    const formula = this.#compile(measure[summary] as string, [...path, summary]);
    const picksOne = summary === "first" || summary === "last";
    if (formula.type.kind === "text" && !picksOne && summary !== "distinct")
      throw new ConfigError([...path, summary], `expected a number, or true or false, but ${measure[summary]} is text`);
    const counts = measure.among === undefined ? undefined : this.#condition(measure.among, [...path, "among"]);
    return {
      type: picksOne ? formula.type : NUMBER,
      evaluate: (episode) => {
        if (!episode.known.has(name)) episode.known.set(name, summarise(summary, episode, formula.evaluate, counts));
        return episode.known.get(name) as Value;
      },
    };
  }
}
