// A connectome in memory, and its file. docs/importing.md has the format.

import { bytesToHex } from "@noble/hashes/utils.js";
import * as z from "zod";
import { sha256 } from "#sha256";
import { parse } from "../config/parsing.js";
import { ConfigError } from "../errors.js";
import { alignedCopy, bytesOf, damaged, hasSignature, seal, unseal, versionOf } from "../store/container.js";
import { roleOf } from "./roles.js";

/** Version 1 could hold only the standard labels. */
const FORMAT = { kind: "connectome", version: 2 };

/** The standard labels, which mean the same in every data set. A graph may have any others too. */
export const LABELS = ["name", "type", "class", "superclass", "side", "role", "transmitter"] as const;
export type LabelName = (typeof LABELS)[number];

/** What is compared of a label's or a column's name, so that `Sub Class` is `sub_class` and `subclass`. */
export const plainName = (name: string) => name.toLowerCase().replace(/[\s_.-]/g, "");

/** A neuron's code is a position among the values. */
export interface Label {
  values: string[];
  codes: Uint32Array;
}

/** Neurons are indexed by ascending id, and edges by their source and then their target. */
export interface Graph {
  ids: BigUint64Array;
  labels: Record<string, Label>;
  /** A neuron's edges run from its entry up to the next one's. */
  firstEdges: Int32Array;
  targets: Int32Array;
  counts: Int32Array;
  signs: Int8Array;
  /** Of the ids and the edges. */
  digest: string;
  /** Where it came from, and how it was imported. */
  provenance: Record<string, unknown>;
  /** Gives the neurons that an assay has a name for. */
  populations?: (name: string) => Int32Array | undefined;
}

/** Edges in any order, each pair once. */
export interface EdgeList {
  pre: Int32Array;
  post: Int32Array;
  count: Int32Array;
  sign: Int8Array;
}

export const digestOf = (arrays: readonly ArrayBufferView[]) =>
  bytesToHex(sha256(Uint8Array.from(arrays.flatMap((array) => [...sha256(bytesOf(array))]))));

export function labelOf(texts: readonly string[]): Label {
  const codeOf = new Map([...new Set(texts)].map((text, code) => [text, code]));
  return { values: [...codeOf.keys()], codes: Uint32Array.from(texts, (text) => codeOf.get(text) as number) };
}

export const labelAt = ({ labels }: Pick<Graph, "labels">, name: string, neuron: number): string =>
  labels[name]?.values[labels[name].codes[neuron] as number] ?? "";

export function* edgesFrom({ firstEdges }: Graph, neuron: number): Generator<number> {
  for (let edge = firstEdges[neuron] as number; edge < (firstEdges[neuron + 1] as number); edge++) yield edge;
}

/** The first position in a rising list whose value is above `value`. */
export function positionAbove<T extends number | bigint>(sorted: ArrayLike<T>, value: T): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as T) > value) high = middle;
    else low = middle + 1;
  }
  return low;
}

export const isAmong = (sorted: Int32Array, neuron: number) => sorted[positionAbove(sorted, neuron) - 1] === neuron;

export const sourceOf = ({ firstEdges }: Graph, edge: number) => positionAbove(firstEdges, edge) - 1;

/** Leaves out edges with fewer than `minCount` synapses. */
export function buildGraph(
  neurons: Pick<Graph, "ids" | "labels" | "provenance">,
  edges: EdgeList,
  minCount = 1,
): Graph {
  const { pre, post, count, sign } = edges;
  const { length } = neurons.ids;
  const firstEdges = new Int32Array(length + 1);
  for (let edge = 0; edge < pre.length; edge++)
    if ((count[edge] as number) >= minCount) (firstEdges[(pre[edge] as number) + 1] as number)++;
  for (let neuron = 0; neuron < length; neuron++) (firstEdges[neuron + 1] as number) += firstEdges[neuron] as number;

  // At first `targets` holds the edges' positions in the list, gathered by source.
  const total = firstEdges[length] as number;
  const [targets, counts, signs] = [new Int32Array(total), new Int32Array(total), new Int8Array(total)];
  const next = firstEdges.slice();
  for (let edge = 0; edge < pre.length; edge++)
    if ((count[edge] as number) >= minCount) targets[(next[pre[edge] as number] as number)++] = edge;
  const edgeTo = new Int32Array(length);
  for (let neuron = 0; neuron < length; neuron++) {
    const [first = 0, end = 0] = [firstEdges[neuron], firstEdges[neuron + 1]];
    for (let at = first; at < end; at++) {
      const edge = targets[at] as number;
      targets[at] = post[edge] as number;
      edgeTo[post[edge] as number] = edge;
    }
    targets.subarray(first, end).sort();
    for (let at = first; at < end; at++) {
      const edge = edgeTo[targets[at] as number] as number;
      counts[at] = count[edge] as number;
      signs[at] = sign[edge] as number;
    }
  }
  const digest = digestOf([neurons.ids, firstEdges, targets, counts, signs]);
  return { ...neurons, firstEdges, targets, counts, signs, digest };
}

export function encodeGraph(graph: Graph): Uint8Array {
  const { ids, firstEdges, targets, counts, signs, digest, provenance } = graph;
  const labels = Object.entries(graph.labels).map(([name, { values, codes }]) => [name, { values, codes }]);
  let bits = 0;
  for (let edge = 0; edge < counts.length; edge++) bits |= counts[edge] as number;
  const narrow = bits < 2 ** 16 ? new Uint16Array(counts) : counts;
  const edges = { first_edges: firstEdges, targets, counts: narrow, signs };
  const body = { digest, provenance, ids, labels: Object.fromEntries(labels), ...edges };
  return seal(FORMAT, body, targets.length * 5 + narrow.byteLength + ids.length * 64 + 2 ** 16);
}

export const packed = (unit: number) =>
  z.custom<Uint8Array>(
    (value) => value instanceof Uint8Array && value.length % unit === 0,
    `expected ${unit}-byte numbers`,
  );

export const reals = packed(8).transform((bytes) => new Float64Array(alignedCopy(bytes)));

const bodySchema = z.object({
  digest: z.string(),
  provenance: z.record(z.string(), z.unknown()),
  ids: packed(8),
  labels: z.record(z.string(), z.object({ values: z.array(z.string()), codes: packed(4) })),
  first_edges: packed(4),
  targets: packed(4),
  counts: packed(2),
  signs: packed(1),
});

/** The kernel checks no index, so all are checked here. */
function fitsTogether({ ids, firstEdges, targets, counts, signs }: Graph): boolean {
  for (let edge = 0; edge < targets.length; edge++) if ((targets[edge] as number) >>> 0 >= ids.length) return false;
  return (
    firstEdges.length === ids.length + 1 &&
    firstEdges.every((edge, neuron) => edge >= (firstEdges[neuron - 1] ?? 0)) &&
    [firstEdges.at(-1), counts.length, signs.length].every((length) => length === targets.length)
  );
}

export const isGraph = (bytes: Uint8Array) => hasSignature(FORMAT, bytes);

/** Version 1 made interneurons of superclasses such as `cb_motor` and `sensory_ascending`. */
function mendRoles(graph: Graph): void {
  const { role, superclass } = graph.labels;
  if (!role || !superclass) return;
  const derived = superclass.values.map(roleOf);
  const roles = Array.from(role.codes, (code, neuron) => {
    const stored = role.values[code] ?? "";
    return (stored === "interneuron" && derived[superclass.codes[neuron] as number]) || stored;
  });
  graph.labels.role = labelOf(roles);
}

export function decodeGraph(bytes: Uint8Array): Graph {
  try {
    const body = parse(bodySchema, unseal(FORMAT, bytes));
    const labels = Object.entries(body.labels).map(([name, { values, codes }]) => [
      name,
      { values, codes: new Uint32Array(alignedCopy(codes)) },
    ]);
    const counts = alignedCopy(body.counts);
    const graph: Graph = {
      digest: body.digest,
      provenance: body.provenance,
      ids: new BigUint64Array(alignedCopy(body.ids)),
      labels: Object.fromEntries(labels),
      firstEdges: new Int32Array(alignedCopy(body.first_edges)),
      targets: new Int32Array(alignedCopy(body.targets)),
      counts: new Int32Array(counts.byteLength === 4 * body.signs.length ? counts : new Uint16Array(counts)),
      signs: new Int8Array(alignedCopy(body.signs)),
    };
    if (!fitsTogether(graph)) throw damaged(FORMAT, "its edges do not fit its neurons");
    if (versionOf(FORMAT, bytes) === 1) mendRoles(graph);
    return graph;
  } catch (error) {
    throw error instanceof ConfigError ? damaged(FORMAT, error.message) : error;
  }
}
