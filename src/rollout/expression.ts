// Checks the types in a filtrex expression, and compiles it to JavaScript. Filtrex itself compares unlike things without
// complaint, and is too slow to run at every step of a sweep, so it only checks the grammar. No text of the user's
// reaches the code but through JSON.stringify or Number.

import { compileExpression } from "filtrex";
import { spelling } from "../config/parsing.js";
import { ConfigError, didYouMean, messageOf, quote } from "../errors.js";

/** NaN stands for a value of any type that is missing, such as a measure over no steps. */
export type Value = number | boolean | string;

export interface Type {
  kind: "a number" | "true or false" | "text";
  /** For text: all that it can be, where that is known. */
  names?: readonly string[] | undefined;
}

export const NUMBER: Type = { kind: "a number" };
export const TRUTH: Type = { kind: "true or false" };
export const oneOf = (names: readonly string[]): Type => ({ kind: "text", names });

interface Term extends Type {
  /** As the user wrote it. */
  text: string;
  /** In JavaScript. */
  code: string;
  /** The members of a list. */
  items?: Term[];
}

const TOKENS = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|not\s+in\b|[\w$.]+|[=!~<>]=|\S/g;
const RELATIONS = ["==", "!=", "<", "<=", ">", ">=", "~="];
/** Filtrex's operators, from the loosest to the tightest. `not` and `-` bind just less tightly than the last. */
const LEVELS = [["?"], ["or"], ["and"], ["in", "not in"], RELATIONS, ["+", "-"], ["*", "/", "mod", "%"], ["^"]];
const OF_ONE_NUMBER = ["abs", "ceil", "floor", "log", "log2", "log10", "round", "sqrt"];
const FUNCTIONS = [...OF_ONE_NUMBER, "max", "min", "exists", "empty"];

const isMissing = (value: unknown) => Number.isNaN(value);
/** Signals lie between -1 and 1, and are float32, in which `light == 0.15` would never hold. */
const isRounded = (a: unknown, b: unknown) => typeof b === "number" && Math.abs(b) < 1 && a === Math.fround(b);
const equals = (a: unknown, b: unknown) => a === b || isRounded(a, b) || isRounded(b, a);
const differs = (a: unknown, b: unknown) => !isMissing(a) && !isMissing(b) && !equals(a, b);

const HELPERS = {
  equals,
  differs,
  matches: (text: string, pattern: string) => !isMissing(text) && !isMissing(pattern) && RegExp(pattern).test(text),
  mod: (a: number, b: number) => ((a % b) + b) % b,
  exists: (value: Value) => !isMissing(value),
  empty: (value: Value) => isMissing(value) || value === "",
};

const CALLED: Record<string, string> = {
  "==": "equals",
  "!=": "differs",
  "~=": "matches",
  mod: "mod",
  "%": "mod",
  "^": "Math.pow",
};

const apply = (a: Term, operator: string, b: Term) =>
  CALLED[operator] ? `${CALLED[operator]}(${a.code}, ${b.code})` : `${a.code} ${operator} ${b.code}`;

function fail(problem: string): never {
  throw new ConfigError([], problem);
}

function need(term: Term, { kind }: Type): Term {
  if (term.items || term.kind !== kind)
    fail(`expected ${quote(term.text)} to be ${kind}, but it is ${term.items ? "a list" : term.kind}`);
  return term;
}

const condition = (term: Term) => `(${need(term, TRUTH).code} === true)`;

function requireComparable(a: Term, b: Term): void {
  const truth = [a, b].find(({ kind }) => kind === TRUTH.kind);
  if (truth && a.kind !== b.kind)
    fail(`${truth.text} is true or false; expected "${truth.text}" or "not ${truth.text}", with no comparison`);
  need(b, need(a, a));
  if (!a.names || !b.names || a.names.some((name) => b.names?.includes(name))) return;
  const [names, [typed = ""]] = a.names.length < b.names.length ? [b.names, a.names] : [a.names, b.names];
  const respelt = names.filter((name) => spelling(name) === spelling(typed));
  fail(`expected one of ${names.join(", ")}, got ${quote(typed)}; ${didYouMean(typed, respelt[0] ? respelt : names)}`);
}

function checkRelation(a: Term, operator: string, b: Term): void {
  if (operator === "==" || operator === "!=") requireComparable(a, b);
  else for (const term of [a, b]) need(term, operator === "~=" ? oneOf([]) : NUMBER);
  if (operator === "~=" && a.names && b.names?.every((pattern) => !a.names?.some((name) => RegExp(pattern).test(name))))
    fail(`expected a pattern that matches one of ${a.names.join(", ")}, got ${b.text}`);
}

type Typed = Omit<Term, "text">;

function choose(test: Term, yes: Term, no: Term): Typed {
  need(no, need(yes, yes));
  const names = yes.names && no.names && [...new Set([...yes.names, ...no.names])];
  return { kind: yes.kind, names, code: `${condition(test)} ? ${yes.code} : ${no.code}` };
}

function combine(a: Term, operator: string, b: Term): Typed {
  if (operator === "and" || operator === "or")
    return { ...TRUTH, code: `${condition(a)} ${operator === "and" ? "&&" : "||"} ${condition(b)}` };
  if (operator === "in" || operator === "not in") {
    const [parts, list] = [a.items ?? [a], b.items ?? [b]];
    for (const part of parts) for (const item of list) requireComparable(part, item);
    const [relation, anyItem, everyPart] = operator === "in" ? ["==", " || ", " && "] : ["!=", " && ", " || "];
    const tests = parts.map((part) => `(${list.map((item) => apply(part, relation, item)).join(anyItem)})`);
    return { ...TRUTH, code: tests.join(everyPart) };
  }
  const { kind } = operator === "+" && a.kind === "text" ? a : NUMBER;
  return { kind, code: apply(need(a, { kind }), operator, need(b, { kind })) };
}

function call(name: string, terms: Term[]): Typed {
  if (!FUNCTIONS.includes(name)) fail(`expected a function, got ${quote(name)}; ${didYouMean(name, FUNCTIONS)}`);
  const takesMany = name === "max" || name === "min";
  if (takesMany ? terms.length < 2 : terms.length !== 1)
    fail(`expected ${takesMany ? "two values or more" : "one value"} for ${name}, got ${terms.length}`);
  const isNumeric = takesMany || OF_ONE_NUMBER.includes(name);
  for (const term of terms) need(term, isNumeric && term.kind === "text" ? NUMBER : term);
  return {
    ...(isNumeric ? NUMBER : TRUTH),
    code: `${isNumeric ? "Math." : ""}${name}(${terms.map(({ code }) => code).join(", ")})`,
  };
}

/** `source` is known to follow filtrex's grammar. */
function check(source: string, named: (name: string) => Typed): Term {
  const tokens = [...source.matchAll(TOKENS)];
  let at = 0;
  const peek = () => tokens[at]?.[0].replace(/^not\s+in$/, "not in") ?? "";
  const take = () => [peek(), at++][0] as string;
  const since = (first: number, typed: Typed): Term => {
    const text = source.slice(tokens[first]?.index, tokens[at]?.index).trim();
    return { ...typed, text, code: `(${typed.code})` };
  };
  /** Reads a term, and steps over the word or comma after it. */
  const part = () => [term(0), take()][0] as Term;
  const list = () => {
    const terms: Term[] = [];
    if (peek() === ")") take();
    else
      do terms.push(part());
      while (tokens[at - 1]?.[0] === ",");
    return terms;
  };

  function operand(): Typed {
    const token = take();
    if (token === "if") return choose(part(), part(), term(0));
    if (token === "not") return { ...TRUTH, code: `!${condition(term(LEVELS.length - 1))}` };
    if (token === "-") return { ...NUMBER, code: `-${need(term(LEVELS.length - 1), NUMBER).code}` };
    if (token === "(") {
      const items = list();
      return items.length === 1 ? (items[0] as Term) : { ...NUMBER, code: "", items };
    }
    if (/^\d/.test(token)) return { ...NUMBER, code: String(Number(token)) };
    const unquoted = token.replace(/^["']|["']$/g, "").replace(/\\(.)/g, "$1");
    if (token.startsWith('"')) return { ...oneOf([unquoted]), code: JSON.stringify(unquoted) };
    if (peek() === "of") fail(`expected a name with dots, such as before.hunger, got "${token} of"`);
    if (peek() !== "(") return named(unquoted);
    take();
    return call(unquoted, list());
  }

  function term(loosest: number): Term {
    const first = at;
    let left = since(first, operand());
    for (;;) {
      const level = LEVELS.findIndex((operators) => operators.includes(peek()));
      if (level < loosest) return left;
      if (RELATIONS.includes(peek())) {
        // In a chain such as 0 < x < 5, each term is compared with the next.
        const tests: string[] = [];
        for (let last = left; RELATIONS.includes(peek());) {
          const [operator, next] = [take(), term(level + 1)];
          checkRelation(last, operator, next);
          tests.push(apply(last, operator, next));
          last = next;
        }
        left = since(first, { ...TRUTH, code: tests.join(" && ") });
      } else {
        const operator = take();
        if (operator === "?") left = since(first, choose(left, part(), term(0)));
        else left = since(first, combine(left, operator, term(operator === "^" ? level : level + 1)));
      }
    }
  }

  return term(0);
}

export interface Expression<Context> {
  type: Type;
  /** `at` is a step, or a row. */
  evaluate(context: Context, at: number): Value;
}

const LONGEST_EXPRESSION = 2000;

/** `lookUp` gives what a name stands for. The expression must be of the `wanted` type, if one is given. */
export function compile<Context>(
  source: string,
  lookUp: (name: string) => Expression<Context>,
  wanted?: Type,
): Expression<Context> {
  if (source.length > LONGEST_EXPRESSION)
    fail(`expected at most ${LONGEST_EXPRESSION} characters, got ${source.length}`);
  const parts: Expression<Context>["evaluate"][] = [];
  const named = (name: string) => {
    const { type, evaluate } = lookUp(name);
    return { ...type, code: `part${parts.push(evaluate) - 1}(context, at)` };
  };
  try {
    compileExpression(source);
    const whole = check(source, named);
    const { kind, names, code } = need(whole, wanted ?? whole);
    const given = [...Object.keys(HELPERS), ...parts.keys()].map((name) =>
      typeof name === "number" ? `part${name}` : name,
    );
    const evaluate = new Function(...given, `return (context, at) => ${code};`)(...Object.values(HELPERS), ...parts);
    return { type: { kind, names }, evaluate };
  } catch (cause) {
    if (cause instanceof ConfigError) throw cause;
    return fail(`${quote(source)} makes no sense: ${messageOf(cause).split("\n").at(-1)}`);
  }
}
