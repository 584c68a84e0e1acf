// The three ways in which an experiment or a mapping gives its graph.

import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod";
import { LIMITS } from "../../config/limits.js";
import { expecting, keysOf, section, text, whole } from "../../config/parsing.js";
import { beneath, ConfigError, didYouMean, quote, unreadable } from "../../errors.js";
import { buildGraph, decodeGraph, type Graph, labelOf } from "../graph.js";

const index = whole(0, LIMITS.neurons - 1);
const synapses = whole(-LIMITS.synapses, LIMITS.synapses);

export const GRAPH_KEYS = {
  snapshot: text().optional(),
  neurons: whole(1, LIMITS.neurons).optional(),
  edges: section({
    pre: z.array(index),
    post: z.array(index),
    count: z.array(whole(1, LIMITS.synapses)),
    sign: z.array(whole(-1, 1)),
  }).optional(),
  /** Populations, each with the signed count of synapses from each of its neurons to each of another's. */
  circuit: z
    .record(
      z.string(),
      section({
        size: whole(1, 1000).default(1),
        role: text().default(""),
        to: z.record(z.string(), synapses).default({}),
      }),
      expecting("populations by name"),
    )
    .optional(),
};

export type GraphConfig = z.output<ReturnType<typeof section<typeof GRAPH_KEYS>>>;

export interface Source {
  graph: Graph;
  /** For each edge in the order it was given, its index in the graph. */
  edgeAt?: Int32Array;
}

function readGraph(path: string): Graph {
  try {
    return decodeGraph(readFileSync(path));
  } catch (cause) {
    throw unreadable(path, cause);
  }
}

/** Lists that make one table must be equally long. */
export function requireParallel(table: Record<string, readonly unknown[]>): void {
  const [[name, { length }] = ["", []], ...others] = Object.entries(table);
  const odd = others.find(([, list]) => list.length !== length);
  if (odd) throw new ConfigError([odd[0]], `expected ${length} entries, as ${name} has, got ${odd[1].length}`);
}

function inline(neurons: number, edges: NonNullable<GraphConfig["edges"]>, labels: Graph["labels"] = {}): Source {
  const pairs = new Set<number>();
  edges.pre.forEach((pre, at) => {
    const post = edges.post[at] as number;
    if (Math.max(pre, post) >= neurons)
      throw new ConfigError(
        ["edges", pre >= neurons ? "pre" : "post", at],
        `expected a neuron below ${neurons}, got ${Math.max(pre, post)}`,
      );
    if (pairs.size === pairs.add(pre * neurons + post).size)
      throw new ConfigError(["edges", "post", at], `expected each pair once, got ${pre} → ${post} again`);
  });
  const ids = BigUint64Array.from({ length: neurons }, (_, id) => BigInt(id));
  const [pre, post, count] = [new Int32Array(edges.pre), new Int32Array(edges.post), new Int32Array(edges.count)];
  const graph = buildGraph(
    { ids, labels, provenance: { dataset: "inline" } },
    { pre, post, count, sign: new Int8Array(edges.sign) },
  );
  const edgeAt = pre.map((source, at) => graph.targets.indexOf(post[at] as number, graph.firstEdges[source]));
  return { graph, edgeAt };
}

function ofCircuit(circuit: NonNullable<GraphConfig["circuit"]>): Source {
  const types = Object.entries(circuit).flatMap(([name, { size }]) => Array<string>(size).fill(name));
  if (types.length === 0) throw new ConfigError(["circuit"], "expected at least one population, got none");
  const membersOf = (name: string) =>
    Array.from({ length: circuit[name]?.size ?? 0 }, (_, at) => types.indexOf(name) + at);
  const edges: NonNullable<GraphConfig["edges"]> = { pre: [], post: [], count: [], sign: [] };
  for (const [name, { size, to }] of Object.entries(circuit)) {
    for (const [target, signed] of Object.entries(to)) {
      const place = ["circuit", name, "to", target];
      if (!Object.hasOwn(circuit, target))
        throw new ConfigError(
          place,
          `expected a population, got ${quote(target)}; ${didYouMean(target, keysOf(circuit))}`,
        );
      const targets = signed === 0 ? [] : membersOf(target);
      if (edges.pre.length + size * targets.length > LIMITS.circuitEdges)
        throw new ConfigError(place, `expected at most ${LIMITS.circuitEdges} edges; import a larger graph`);
      for (const pre of membersOf(name))
        for (const post of targets) {
          edges.pre.push(pre);
          edges.post.push(post);
          edges.count.push(Math.abs(signed));
          edges.sign.push(Math.sign(signed));
        }
    }
  }
  return inline(types.length, edges, {
    type: labelOf(types),
    role: labelOf(types.map((name) => circuit[name]?.role ?? "")),
  });
}

/** A snapshot's path is relative to `folder`. */
export function resolveGraph({ snapshot, neurons, edges, circuit }: GraphConfig, folder: string): Source {
  const given = [snapshot, neurons ?? edges, circuit].filter((source) => source !== undefined).length;
  if (given !== 1)
    throw new ConfigError([], `expected one of snapshot, circuit, or neurons and edges, got ${given || "none"}`);
  if (snapshot !== undefined) return { graph: readGraph(resolve(folder, snapshot)) };
  if (circuit) return ofCircuit(circuit);
  if (!neurons || !edges)
    throw new ConfigError([neurons ? "edges" : "neurons"], "expected both neurons and edges, got one");
  beneath(["edges"], () => requireParallel(edges));
  return inline(neurons, edges);
}
