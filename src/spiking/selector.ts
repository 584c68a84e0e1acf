// Choosing neurons: by id, or by their labels.

import * as z from "zod";
import { expecting, isRecord, respell, text } from "../config/parsing.js";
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
};

/** Which other labels there are is known only with the graph, so `select` checks their names. */
const byLabels = z.object(standardKeys).catchall(z.union([words, z.boolean()]).optional());

/** Ids or labels' values; or else labels by name, all of which must match. */
export const selectorSchema = z.union([
  words,
  z.preprocess(
    (value: z.input<typeof byLabels>) =>
      isRecord(value) ? respell(value, Object.keys(standardKeys)) : value === null ? {} : value,
    byLabels,
  ),
]);

export type Selector = z.output<typeof selectorSchema>;
type Neurons = Pick<Graph, "ids" | "labels">;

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
  return membersByLabel.get(label)?.get(value.toLowerCase());
}

function withId({ ids }: Neurons, id: string): number[] | undefined {
  if (!/^\d{1,20}$/.test(id)) return undefined;
  const position = positionAbove(ids, BigInt(id)) - 1;
  return ids[position] === BigInt(id) ? [position] : undefined;
}

const withKey = (graph: Neurons, key: string, value: string) =>
  key === "id" ? withId(graph, value) : withLabel(graph, key, value);

function noSuchNeuron(graph: Neurons, what: string, keys: readonly string[], given: unknown): never {
  const value = String(given).trim();
  const known = keys.flatMap((key) => graph.labels[key]?.values ?? []).filter(Boolean);
  const hint = known.length > 0 && !/^\d+$/.test(value) ? `; ${didYouMean(value, known)}` : "";
  throw new ConfigError([], `expected the ${what} of a neuron in the graph, got ${quote(given)}${hint}`);
}

/** An id, a name or a type; or else the value of any other label, if that leaves no doubt. */
function withWord(graph: Neurons, given: string | number): number[] {
  const value = String(given).trim();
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

function withValues(graph: Neurons, typed: string, values: readonly unknown[]): Set<number> {
  const known = [...new Set(["id", ...LABELS, ...Object.keys(graph.labels)])];
  const key = known.find((name) => plainName(name) === plainName(typed));
  if (key === undefined) throw new ConfigError([], `unknown key; ${didYouMean(typed, known)}`);
  return new Set(
    values.flatMap((each) => withKey(graph, key, String(each).trim()) ?? noSuchNeuron(graph, key, [key], each)),
  );
}

/** Gives rising indices. */
export function select(graph: Neurons, selector: Selector = []): Int32Array {
  if (typeof selector !== "object" || Array.isArray(selector))
    return union([selector].flat().map((each) => withWord(graph, each)));
  const [first, ...others] = Object.entries(selector)
    .filter(([key, given]) => key !== "evidence" && given !== undefined)
    .map(([key, given]) => beneath([key], () => withValues(graph, key, [given].flat())));
  const chosen = [...(first ?? [])].filter((neuron) => others.every((other) => other.has(neuron)));
  if (chosen.length === 0) throw new ConfigError([], "expected labels that some neuron has all of, got none that does");
  return Int32Array.from(chosen).sort();
}

/** The neurons that have that role, alone or among others, if there are any. */
export const withRole = (graph: Neurons, role: string) => Int32Array.from(withLabel(graph, "role", role) ?? []);

export const union = (lists: readonly Iterable<number>[]) =>
  Int32Array.from(new Set(lists.flatMap((list) => [...list]))).sort();
