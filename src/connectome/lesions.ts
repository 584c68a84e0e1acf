// Lesions as users write them, and as a simulator takes them.

import * as z from "zod";
import { LIMITS } from "../config/limits.js";
import { real, section, whole } from "../config/parsing.js";
import { beneath, ConfigError } from "../errors.js";
import { edgesFrom, type Graph, labelAt, sourceOf } from "../spiking/graph.js";
import { requireParallel, type Source } from "../spiking/node/sources.js";
import { select, selectorSchema } from "../spiking/selector.js";
import type { GraphLesion } from "../spiking/simulator.js";

export const cutSchema = section({ from: selectorSchema.optional(), to: selectorSchema.optional() });

export const LESION_KEYS = {
  silence: selectorSchema.optional(),
  ablate: selectorSchema.optional(),
  scale: section({ edge: z.array(whole(0, LIMITS.edges)), factor: z.array(real(-1e6, 1e6)) }).nullish(),
  cut: z.union([cutSchema, z.array(cutSchema)]).optional(),
};

export function edgesIn(graph: Graph, cut: z.output<typeof cutSchema>): number[] {
  const [from, to] = (["from", "to"] as const).map((key) =>
    cut[key] === undefined ? undefined : beneath([key], () => select(graph, cut[key])),
  );
  const targets = to && new Set(to);
  return (from || to ? [...(from ?? graph.ids.keys())] : []).flatMap((neuron) =>
    [...edgesFrom(graph, neuron)].filter((edge) => targets?.has(graph.targets[edge] as number) ?? true),
  );
}

function requireEdges(edges: number[]): number[] {
  if (edges.length > 0) return edges;
  throw new ConfigError([], "expected some edge between `from` and `to`, got none");
}

/** With `mayMiss`, a cut that finds no edge is no mistake. */
export function lesionOf(
  { graph, edgeAt }: Source,
  { silence, ablate, scale, cut = [] }: z.output<ReturnType<typeof section<typeof LESION_KEYS>>>,
  mayMiss = false,
): GraphLesion {
  if (scale) beneath(["scale"], () => requireParallel(scale));
  const scaled = (scale?.edge ?? []).map((edge, at) => {
    if (edge < graph.targets.length) return edgeAt?.[edge] ?? edge;
    throw new ConfigError(["scale", "edge", at], `expected an edge below ${graph.targets.length}, got ${edge}`);
  });
  const cuts = [cut]
    .flat()
    .flatMap((own, at) =>
      beneath(Array.isArray(cut) ? ["cut", at] : ["cut"], () =>
        mayMiss ? edgesIn(graph, own) : requireEdges(edgesIn(graph, own)),
      ),
    );
  const severed = [...new Set(cuts)];
  const factors = new Float64Array(scaled.length + severed.length);
  factors.set(scale?.factor ?? []);
  return {
    silence: beneath(["silence"], () => select(graph, silence)),
    ablate: beneath(["ablate"], () => select(graph, ablate)),
    edges: Int32Array.from(scaled.concat(severed)),
    factors,
  };
}

export const isEmpty = ({ silence, ablate, edges }: GraphLesion) => silence.length + ablate.length + edges.length === 0;

/** Neurons are given by id. */
export interface NamedLesion {
  silence: string[];
  ablate: string[];
  /** Of those neurons. */
  types: string[];
  edges: { pre: string[]; post: string[] };
}

export function nameLesion(graph: Graph, { silence, ablate, edges }: GraphLesion): NamedLesion {
  const idsOf = (neurons: Int32Array) => Array.from(neurons, (neuron) => String(graph.ids[neuron]));
  return {
    silence: idsOf(silence.toSorted()),
    ablate: idsOf(ablate.toSorted()),
    types: [...new Set([...silence, ...ablate].map((neuron) => labelAt(graph, "type", neuron)))].filter(Boolean).sort(),
    edges: {
      pre: idsOf(edges.map((edge) => sourceOf(graph, edge))),
      post: idsOf(edges.map((edge) => graph.targets[edge] as number)),
    },
  };
}
