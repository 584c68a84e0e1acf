// Choosing neurons: by id, or by their labels.

import * as z from "zod";
import { LIMITS } from "../config/limits.js";
import { expecting, isRecord, respell, text, whole } from "../config/parsing.js";
import { beneath, ConfigError, didYouMean, quote } from "../errors.js";
import { type Graph, LABELS, type Label, type LabelName, plainName, positionAbove } from "./graph.js";

const word = z.union([
  text(),
  z.int(expecting("a whole number; put a long id in quotes")),
  z.bigint().transform(String),
]);
const words = z.union([word, z.array(word)]);

const standardKeys = {
  id: words.optional(),
  ...(Object.fromEntries(LABELS.map((name) => [name, words.optional()])) as Record<
    LabelName,
    z.ZodOptional<typeof words>
  >),
  evidence: text().optional(),
  /** How many neurons it must choose. */
  count: whole(1, LIMITS.neurons).optional(),
};

/** Which other labels there are is known only with the graph, so `select` checks their names. */
function byLabels<Keys extends z.core.$ZodLooseShape>(keys: Keys) {
  const labels = z.object(keys).catchall(z.union([words, z.boolean()]).optional());
  const tidy = (value: unknown) => (isRecord(value) ? respell(value, Object.keys(keys)) : value === null ? {} : value);
  return z.preprocess(tidy, labels);
}

const anyOf = <Labels extends z.ZodType>(labels: Labels) => z.union([word, labels, z.array(z.union([word, labels]))]);

type Word = string | number;
type Labels = { except?: Selector | undefined; count?: number | undefined; [label: string]: unknown };

/** An id or a label's value; or labels by name, all of which must match; or a list of those, any of which may. */
export type Selector = Word | Labels | readonly (Word | Labels)[];

export const selectorSchema = anyOf(
  byLabels({ ...standardKeys, except: anyOf(byLabels(standardKeys)).optional() }),
) as z.ZodType<Selector, Selector | bigint | readonly bigint[]>;

/** The keys of a selector that are no labels. */
export const SELECTOR_KEYS = ["evidence", "count", "except"];

type Neurons = Pick<Graph, "ids" | "labels" | "populations">;

/** A neuron may have several of these, as in `interneuron+motor`. */
const LISTS = ["role", "transmitter"];
/** What a bare word is taken for first, in this order. */
const BARE_KEYS = ["id", "name", "type"];

const membersByLabel = new WeakMap<Label, Map<string, number[]>>();

function membersOf(label: Label, isList: boolean): Map<string, number[]> {
  const members = new Map<string, number[]>();
  const groups = label.values.map((own) => {
    const value = own.toLowerCase();
    const parts = isList && value ? value.split(/\s*[+,;|/]\s*/).filter(Boolean) : [];
    return [...new Set([value, ...parts])].map((part) => {
      if (!members.has(part)) members.set(part, []);
      return members.get(part) as number[];
    });
  });
  for (const [neuron, code] of label.codes.entries()) for (const group of groups[code] ?? []) group.push(neuron);
  return members;
}

function withLabel({ labels }: Neurons, name: string, value: string): number[] | undefined {
  const label = labels[name];
  if (!label) return undefined;
  if (!membersByLabel.has(label)) membersByLabel.set(label, membersOf(label, LISTS.includes(name)));
  const members = membersByLabel.get(label) as Map<string, number[]>;
  return members.get(value.toLowerCase()) ?? (/[*?]/.test(value) ? matching(members, value.toLowerCase()) : undefined);
}

/** In a pattern, `*` stands for any text and `?` for one character. */
function matching(members: Map<string, number[]>, pattern: string): number[] | undefined {
  const parts = pattern.split(/\*+/).map((part) => part.split("?").map(RegExp.escape).join("."));
  // Each inner part takes its first match and keeps it, so that no pattern can take long.
  const inner = parts.slice(1, -1).map((part, at) => `(?=(.*?${part}))\\${at + 1}`);
  const expression = new RegExp(`^${parts[0]}${inner.join("")}${parts.length > 1 ? `.*${parts.at(-1)}` : ""}$`, "su");
  const found = [...members].flatMap(([value, neurons]) => (value && expression.test(value) ? neurons : []));
  return found.length > 0 ? found : undefined;
}

function withId({ ids }: Neurons, id: string): number[] | undefined {
  if (id === "*") return [...ids.keys()];
  if (!/^\d{1,20}$/.test(id)) return undefined;
  const position = positionAbove(ids, BigInt(id)) - 1;
  return ids[position] === BigInt(id) ? [position] : undefined;
}

const withKey = (graph: Neurons, key: string, value: string) =>
  key === "id" ? withId(graph, value) : withLabel(graph, key, value);

function noSuchNeuron(graph: Neurons, what: string, keys: readonly string[], given: unknown): never {
  const value = String(given).trim();
  const known = keys.flatMap((key) => graph.labels[key]?.values ?? []).filter(Boolean);
  const hint = known.length > 0 && !/^\d+$/.test(value) ? `; ${didYouMean(value, known, 3)}` : "";
  throw new ConfigError([], `expected the ${what} of a neuron in the graph, got ${quote(given)}${hint}`);
}

/** A population, an id, a name or a type; or else the value of any other label, if that leaves no doubt. */
function withWord(graph: Neurons, given: string | number): number[] {
  const value = String(given).trim();
  const population = graph.populations?.(value);
  if (population) return [...population];
  for (const key of BARE_KEYS) {
    const found = withKey(graph, key, value);
    if (found) return found;
  }
  // A number is a mistaken id, though some column of counts may have it.
  const names = /\p{L}/u.test(value) ? Object.keys(graph.labels) : [];
  const found = names.flatMap((name) => {
    const neurons = withLabel(graph, name, value);
    return neurons ? [{ name, neurons }] : [];
  });
  const [first] = found;
  if (!first) return noSuchNeuron(graph, "id or name or type", names, given);
  if (found.every(({ neurons }) => neurons.join() === first.neurons.join())) return first.neurons;
  const meanings = found.map(({ name, neurons }) => `${name} (${neurons.length})`).join(", ");
  throw new ConfigError(
    [],
    `${quote(given)} means other neurons in each of ${meanings}; say which, as in { ${first.name}: ${quote(given)} }`,
  );
}

const keysIn = ({ labels }: Neurons) => [...new Set(["id", ...LABELS, ...Object.keys(labels)])];

export const labelNamed = (graph: Neurons, typed: string) =>
  keysIn(graph).find((name) => plainName(name) === plainName(typed));

function withValues(graph: Neurons, typed: string, values: readonly unknown[]): Set<number> {
  const key = labelNamed(graph, typed);
  if (key === undefined)
    throw new ConfigError([], `unknown key; ${didYouMean(typed, [...keysIn(graph), ...SELECTOR_KEYS])}`);
  return new Set(
    values.flatMap((each) => withKey(graph, key, String(each).trim()) ?? noSuchNeuron(graph, key, [key], each)),
  );
}

function withLabels(graph: Neurons, selector: Labels): number[] {
  const [first, ...others] = Object.entries(selector)
    .filter(([key, given]) => !SELECTOR_KEYS.includes(key) && given !== undefined)
    .map(([key, given]) => beneath([key], () => withValues(graph, key, [given].flat())));
  const excepted = new Set(beneath(["except"], () => select(graph, selector.except)));
  const chosen = [...(first ?? (excepted.size > 0 ? graph.ids.keys() : []))].filter(
    (neuron) => others.every((other) => other.has(neuron)) && !excepted.has(neuron),
  );
  if (chosen.length === 0) throw new ConfigError([], "expected labels that some neuron has all of, got none that does");
  if ((selector.count ?? chosen.length) !== chosen.length)
    throw new ConfigError(["count"], `expected the labels to choose ${selector.count} neurons, got ${chosen.length}`);
  return chosen;
}

/** Gives rising indices. */
export function select(graph: Neurons, selector: Selector = []): Int32Array {
  const withOne = (each: Word | Labels) => (typeof each === "object" ? withLabels(graph, each) : withWord(graph, each));
  if (!Array.isArray(selector)) return union([withOne(selector as Word | Labels)]);
  return union(selector.map((each, at) => beneath(isRecord(each) ? [at] : [], () => withOne(each))));
}

/** The neurons that have that role, alone or among others, if there are any. */
export const withRole = (graph: Neurons, role: string) => Int32Array.from(withLabel(graph, "role", role) ?? []);

export const union = (lists: readonly Iterable<number>[]) =>
  Int32Array.from(new Set(lists.flatMap((list) => [...list]))).sort();
