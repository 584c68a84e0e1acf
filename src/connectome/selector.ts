// Choosing neurons: by id, or by their labels.

import * as z from "zod";
import { expecting, section, text } from "../config/parsing.js";
import { beneath, ConfigError, didYouMean, quote } from "../errors.js";
import { type Graph, LABELS, type LabelName, positionAbove } from "./graph.js";

const word = z.union([text(), z.int(expecting("a whole number; put a long id in quotes"))]);
const words = z.union([word, z.array(word)]);

/** Ids, names or types; or else labels, all of which must match. */
export const selectorSchema = z.union([
  words,
  section({
    id: words.optional(),
    ...(Object.fromEntries(LABELS.map((name) => [name, words.optional()])) as Record<
      LabelName,
      z.ZodOptional<typeof words>
    >),
    evidence: text().optional(),
  }),
]);

export type Selector = z.output<typeof selectorSchema>;
type Neurons = Pick<Graph, "ids" | "labels">;

const membersOf = new WeakMap<object, Map<string, number[]>>();

function withLabel({ labels }: Neurons, name: LabelName, value: string): number[] | undefined {
  const label = labels[name];
  if (!label) return undefined;
  if (!membersOf.has(label)) {
    const members = new Map(label.values.map((own) => [own.toLowerCase(), [] as number[]]));
    for (const [neuron, code] of label.codes.entries())
      members.get(label.values[code]?.toLowerCase() ?? "")?.push(neuron);
    membersOf.set(label, members);
  }
  return membersOf.get(label)?.get(value.toLowerCase());
}

function withId({ ids }: Neurons, id: string): number[] | undefined {
  if (!/^\d{1,20}$/.test(id)) return undefined;
  const position = positionAbove(ids, BigInt(id)) - 1;
  return ids[position] === BigInt(id) ? [position] : undefined;
}

function matching(graph: Neurons, given: z.output<typeof words>, keys: readonly ("id" | LabelName)[]): number[] {
  return [given].flat().flatMap((each) => {
    const value = String(each).trim();
    for (const key of keys) {
      const found = key === "id" ? withId(graph, value) : withLabel(graph, key, value);
      if (found) return found;
    }
    const known = keys.flatMap((key) => (key === "id" ? [] : (graph.labels[key]?.values ?? []))).filter(Boolean);
    const hint = known.length > 0 && !/^\d+$/.test(value) ? `; ${didYouMean(value, known)}` : "";
    throw new ConfigError([], `expected the ${keys.join(" or ")} of a neuron in the graph, got ${quote(each)}${hint}`);
  });
}

/** Gives rising indices. */
export function select(graph: Neurons, selector: Selector = []): Int32Array {
  if (typeof selector !== "object" || Array.isArray(selector))
    return Int32Array.from(new Set(matching(graph, selector, ["id", "name", "type"]))).sort();
  const [first, ...others] = (["id", ...LABELS] as const).flatMap((key) => {
    const given = selector[key];
    return given === undefined ? [] : [new Set(beneath([key], () => matching(graph, given, [key])))];
  });
  const chosen = [...(first ?? [])].filter((neuron) => others.every((other) => other.has(neuron)));
  if (chosen.length === 0) throw new ConfigError([], "expected labels that some neuron has all of, got none that does");
  return Int32Array.from(chosen).sort();
}

/** The neurons with that role, if there are any. */
export const withRole = (graph: Neurons, role: string) => Int32Array.from(withLabel(graph, "role", role) ?? []);

export const union = (lists: readonly Iterable<number>[]) =>
  Int32Array.from(new Set(lists.flatMap((list) => [...list]))).sort();
