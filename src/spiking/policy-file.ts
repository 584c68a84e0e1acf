// A connectome with its mapping to the spider, as the bytes that sweeps and bundles carry.

import * as z from "zod";
import { LIMITS } from "../config/limits.js";
import { parse } from "../config/parsing.js";
import { registry } from "../registry/index.js";
import { hasSignature, seal, unseal } from "../store/container.js";
import { decodeGraph, encodeGraph, type Graph, packed, reals } from "./graph.js";
import type { Anatomy } from "./mushroom.js";
import { checkParameters, type Parameters, parametersSchema } from "./parameters.js";
import { union } from "./selector.js";

/** Version 2 added `learn`, `learned` and the rule. A policy without them is written as 1, and so keeps its hash. */
const FORMAT = { kind: "spiking policy", version: 2 };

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
  /** What each life starts from. */
  learned?: Float64Array | undefined;
  learn?: false | undefined;
}

/** For each signal, and for meals and bites, the neurons that it can drive. Only one half of a signal drives at a time. */
export function drivenBySource({ inputs, anatomy }: Pick<SpikingPolicy, "inputs" | "anatomy">): Int32Array[] {
  const ofSignal = (column: number) =>
    union([...CHANNELS].map(([name, channel]) => (channel.column === column && inputs[name]) || []));
  return [
    ...[...registry.signals.keys()].map(ofSignal),
    union([anatomy?.reward ?? []]),
    union([anatomy?.punishment ?? []]),
  ];
}

/** Why a policy may act otherwise than it did in salticid 0.1.0. Undefined if it is sure to act the same. */
export function changeSinceFirstRelease(policy: SpikingPolicy): string | undefined {
  const { graph, parameters, inputs, anatomy } = policy;
  const sources = drivenBySource(policy);
  if (union(sources).length < sources.reduce((sum, { length }) => sum + length, 0))
    return "drives that share a neuron now add, where the strongest used to win";
  const sensory = new Set(Object.values(inputs).flat());
  const dopamine = new Set(
    [...(anatomy?.reward ?? []), ...(anatomy?.punishment ?? [])].filter((own) => !sensory.has(own)),
  );
  const { rest_mv, reset_mv, threshold_mv, refractory_ms, dt_ms } = parameters;
  if (dopamine.size === 0 || Math.round(refractory_ms / dt_ms) <= 1) return undefined;
  const staysAtRest = reset_mv === rest_mv && rest_mv < threshold_mv;
  if (!staysAtRest || graph.targets.some((target, edge) => graph.signs[edge] !== 0 && dopamine.has(target)))
    return "dopamine neurons now have a refractory period, except while a meal or a bite drives them";
}

export const isSpiking = (bytes: Uint8Array) => hasSignature(FORMAT, bytes);

export function encodePolicy({ graph, ...mapping }: SpikingPolicy): Uint8Array {
  const isPlain = [mapping.learn, mapping.learned, mapping.anatomy?.rule].every((own) => own === undefined);
  return seal(isPlain ? { ...FORMAT, version: 1 } : FORMAT, { graph: encodeGraph(graph), ...mapping });
}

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
    rule: z.literal("two_way").optional(),
  });
  const mappingSchema = z.object({
    parameters: parametersSchema,
    window_steps: z.int().min(1).max(LIMITS.spikingSteps),
    inputs: z.record(
      z.string().refine((name) => CHANNELS.has(name)),
      neurons,
    ),
    outputs: z.array(neurons).length(registry.actions.length),
    anatomy: anatomy.nullable(),
    arbitrary: z.boolean(),
    learned: reals.optional(),
    learn: z.literal(false).optional(),
  });
  const policy = { graph, ...parse(mappingSchema, body) };
  checkParameters(policy.parameters);
  decoded.set(bytes, policy);
  return policy;
}
