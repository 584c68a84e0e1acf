// Schema pieces whose errors name the place, the value and what was expected.

import * as z from "zod";
import { ConfigError, didYouMean, type KeyPath, quote } from "../errors.js";

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value);

/** JavaScript lists the keys that are whole numbers first, wherever they were written. */
const writtenOrder = new WeakMap<object, string[]>();

/** A record whose `entriesOf` are in the order of these. */
export function recordFrom(entries: ReadonlyMap<string, unknown>): Record<string, unknown> {
  const record = Object.fromEntries(entries);
  writtenOrder.set(record, [...entries.keys()]);
  return record;
}

export const keepsOrder = (mapping: object) => mapping instanceof Map || writtenOrder.has(mapping);

/** Of a record or a Map, in the order that they were written in, where that is known. */
export function entriesOf(mapping: object): [string, unknown][] {
  if (mapping instanceof Map) return [...mapping].map(([key, value]) => [String(key), value]);
  const record = mapping as Record<string, unknown>;
  return writtenOrder.get(record)?.map((key) => [key, record[key]]) ?? Object.entries(record);
}

/** A BigInt means what its digits would in a file: a number, or text if it is an id too long for one. */
export function plainNumbers(value: unknown, depth = 0): unknown {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  const isList = Array.isArray(value) || value instanceof BigInt64Array || value instanceof BigUint64Array;
  if (!isList || depth > 2) return value;
  const items = value as readonly unknown[];
  if (!items.some((item) => typeof item === "bigint" || Array.isArray(item))) return value;
  return Array.from(items, (item) => plainNumbers(item, depth + 1));
}

/** How keys and names are spelt, however they were typed. */
export const spelling = (word: string): string =>
  /^[a-z0-9_]*$/.test(word) ? word : word.trim().toLowerCase().replace(/[- ]/g, "_");

export const expecting = (expectation: string) => ({
  error: ({ input }: { input?: unknown }) => `expected ${expectation}, got ${quote(input)}`,
});

export function whole(min: number, max: number) {
  const message = expecting(`a whole number from ${min} to ${max}`);
  return z.int(message).min(min, message).max(max, message);
}

export function real(min: number, max: number) {
  const message = expecting(`a number from ${min} to ${max}`);
  return z.number(message).min(min, message).max(max, message);
}

export const flag = () => z.boolean(expecting("true or false"));

export const text = () => z.string(expecting("text"));

export function list<T extends z.ZodType>(item: T, min: number, max: number, of: string) {
  const message = expecting(`a list of ${min} to ${max} ${of}`);
  return z.array(item, message).min(min, message).max(max, message);
}

/** Tidies a value before `schema` sees it, without widening the type that callers may pass. */
function tidied<T extends z.ZodType>(tidy: (value: unknown) => unknown, schema: T) {
  return z.preprocess(tidy, schema) as unknown as z.ZodType<z.output<T>, z.input<T>>;
}

/** A name that the user chose, which YAML may have read as a number or a truth value. */
export const label = () => z.union([text(), z.number().transform(String), z.boolean().transform(String)]);

/** Names that the user chose, each with a value, in the order that they were written in. */
export function ordered<T extends z.ZodType>(value: T, what: string) {
  const tidy = (given: unknown) => (isRecord(given) ? new Map(entriesOf(given)) : given);
  return z.preprocess(tidy, z.map(z.string(), value, expecting(what)));
}

/** A set of keys, left as it is for whatever checks it later. */
export const mapping = (what: string) => z.custom<object>(isRecord, expecting(what));

export function choice<const Name extends string>(names: readonly Name[], orElse = ""): z.ZodType<Name, Name> {
  const error = ({ input }: { input?: unknown }) =>
    `expected one of ${names.join(", ")}${orElse}, got ${quote(input)}` +
    (typeof input === "string" ? `; ${didYouMean(input, names)}` : "");
  const respelt = (value: unknown) =>
    names.find((name) => typeof value === "string" && spelling(name) === spelling(value)) ?? value;
  return tidied(respelt, z.enum(names, { error }));
}

export const keysOf = <T extends object>(record: T) => Object.keys(record) as (keyof T & string)[];

/** Respells the keys that are `known` but for case or separators. A repeat stays as typed, to be refused. */
export function respell(record: Record<string, unknown>, known: readonly string[]): Record<string, unknown> {
  const entries = entriesOf(record);
  const taken = new Set(entries.map(([key]) => key));
  const respelt = (key: string) => {
    const plain = spelling(key);
    if (!known.includes(plain) || taken.has(plain)) return key;
    taken.add(plain);
    return plain;
  };
  return Object.fromEntries(entries.map(([key, value]) => [respelt(key), value]));
}

/** A set of keys that refuses unknown ones. A heading with nothing under it counts as empty. */
export function section<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  const known = Object.keys(shape);
  const error = (issue: z.core.$ZodRawIssue) => {
    if (issue.code !== "unrecognized_keys") return `expected a set of keys, got ${quote(issue.input)}`;
    const [key = ""] = issue.keys;
    return known.includes(spelling(key))
      ? `"${spelling(key)}" is given twice`
      : `unknown key; ${didYouMean(key, known)}`;
  };
  const tidy = (value: unknown) => {
    if (!isRecord(value)) return value === null ? {} : value;
    const record = respell(value, known);
    for (const key of known) if (Object.hasOwn(record, key)) record[key] = plainNumbers(record[key]);
    return record;
  };
  return tidied(tidy, z.strictObject(shape, { error }));
}

/** A name, or else a set of keys. */
export const nameOr = <Name extends z.ZodType, Keys extends z.ZodType>(name: Name, keys: Keys) => z.union([name, keys]);

function toError(issues: readonly z.core.$ZodIssue[], base: KeyPath): ConfigError {
  // A misspelt key also looks like a missing one, and the spelling is the better clue.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as z.core.$ZodIssue);
  const path = [...base, ...(issue.path as KeyPath)];
  if (issue.code === "unrecognized_keys") return new ConfigError([...path, issue.keys[0] ?? ""], issue.message);
  if (issue.code !== "invalid_union" || issue.errors.length === 0) return new ConfigError(path, issue.message);
  // The branch that got past the value's type, and knows most of its keys, is the one that was meant.
  const strangers = (branch: readonly z.core.$ZodIssue[]) =>
    branch.flatMap((inner) => (inner.code === "unrecognized_keys" && inner.path.length === 0 ? inner.keys : [])).length;
  const [entered] = issue.errors
    .filter((branch) => branch.some((inner) => inner.path.length > 0 || inner.code === "unrecognized_keys"))
    .sort((a, b) => strangers(a) - strangers(b));
  return toError(entered ?? issue.errors[0] ?? [], path);
}

/** For a list whose schema has no words of its own. Zod's do not name the value. */
const notAList = (issue: z.core.$ZodRawIssue) =>
  issue.code === "invalid_type" && issue.expected === "array"
    ? `expected a list, got ${quote(issue.input)}`
    : undefined;

export function parse<T extends z.ZodType>(schema: T, input: unknown): z.output<T> {
  const result = schema.safeParse(input, { error: notAList });
  if (!result.success) throw toError(result.error.issues, []);
  return result.data;
}
