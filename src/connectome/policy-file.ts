// A connectome with its mapping to the spider, as the bytes that sweeps and bundles carry.

import * as z from "zod";
import { parse } from "../config/parsing.js";
import { registry } from "../registry/index.js";
import { hasSignature, seal, unseal } from "../store/container.js";
import { decodeGraph, encodeGraph, type Graph, packed } from "./graph.js";
import type { Anatomy } from "./mushroom.js";
import { checkParameters, type Parameters, parametersSchema } from "./parameters.js";

const FORMAT = { kind: "spiking policy", version: 1 };

const HALVES = { _dy: ["up", "down"], _dx: ["left", "right"] };

/** Each is the part of a signal that lies on one side of zero. */
export const CHANNELS = new Map(
  registry.signals.flatMap((name, column): [string, { column: number; sign: number }][] => {
    const halves = HALVES[name.slice(-3) as keyof typeof HALVES];
    if (!halves) return [[name, { column, sign: 1 }]];
    return halves.map((half, side) => [`${name.slice(0, -2)}${half}`, { column, sign: 2 * side - 1 }]);
  }),
);

export interface SpikingPolicy {
  graph: Graph;
  parameters: Parameters;
  window_steps: number;
  /** By channel. */
  inputs: Record<string, number[]>;
  /** In the order of the actions. */
  outputs: number[][];
  anatomy: Anatomy | null;
  /** Whether any population lacks evidence. */
  arbitrary: boolean;
}

export const isSpiking = (bytes: Uint8Array) => hasSignature(FORMAT, bytes);

export const encodePolicy = ({ graph, ...mapping }: SpikingPolicy) =>
  seal(FORMAT, { graph: encodeGraph(graph), ...mapping });

const decoded = new WeakMap<Uint8Array, SpikingPolicy>();

export function decodePolicy(bytes: Uint8Array): SpikingPolicy {
  const known = decoded.get(bytes);
  if (known) return known;
  const body = unseal(FORMAT, bytes);
  const graph = decodeGraph(parse(z.object({ graph: packed(1) }), body).graph);
  const below = (count: number) => z.int().min(0).lt(count);
  const neuron = below(graph.ids.length);
  const neurons = z.array(neuron);
  const anatomy = z.object({
    edges: z.array(below(graph.targets.length)),
    reward: neurons,
    punishment: neurons,
    nitric_oxide: neurons,
    routes: z.array(z.tuple([neuron, neuron])),
  });
  const mappingSchema = z.object({
    parameters: parametersSchema,
    window_steps: z.int().min(1),
    inputs: z.record(
      z.string().refine((name) => CHANNELS.has(name)),
      neurons,
    ),
    outputs: z.array(neurons).length(registry.actions.length),
    anatomy: anatomy.nullable(),
    arbitrary: z.boolean(),
  });
  const policy = { graph, ...parse(mappingSchema, body) };
  checkParameters(policy.parameters);
  decoded.set(bytes, policy);
  return policy;
}
