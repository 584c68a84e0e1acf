// The mushroom body: which edges learn, and who teaches them. The rule is in assembly/connectome/plasticity.ts.

import * as z from "zod";
import { choice, section, text } from "../config/parsing.js";
import * as layout from "../engine/generated/spiking.js";
import { beneath, ConfigError } from "../errors.js";
import { edgesFrom, type Graph, positionAbove, sourceOf } from "./graph.js";
import { select, selectorSchema, union } from "./selector.js";
import type { Simulator } from "./simulator.js";

export const learningSchema = section({
  kenyon_cells: selectorSchema,
  output_neurons: selectorSchema,
  reward: selectorSchema.optional(),
  punishment: selectorSchema.optional(),
  nitric_oxide: selectorSchema.optional(),
  routes: z.array(section({ from: selectorSchema, to: selectorSchema })).optional(),
  rule: choice(["one_way", "two_way"]).optional(),
  /** A file of what was learned before. */
  load: text().optional(),
});

/** Plain lists, since a policy's file holds them. */
export interface Anatomy {
  edges: number[];
  reward: number[];
  punishment: number[];
  nitric_oxide: number[];
  /** From a dopamine neuron to an output neuron. */
  routes: [number, number][];
  /** Otherwise it is the one-way rule. */
  rule?: "two_way" | undefined;
}

/** The same anatomy, under the two-way rule. */
export function twoWay(anatomy: Anatomy): Anatomy {
  if (anatomy.nitric_oxide.length > 0)
    throw new ConfigError(["rule"], "expected one_way beside nitric_oxide, as two_way has no slow traces");
  const rewarding = new Set(anatomy.reward);
  if (anatomy.punishment.some((neuron) => rewarding.has(neuron)))
    throw new ConfigError(["rule"], "expected no neuron in both reward and punishment under two_way, got one");
  return { ...anatomy, rule: "two_way" };
}

/**
 * 1 for a route whose dopamine weakens. Under the two-way rule, an output neuron with more punishment routes than reward
 * routes stands for approach: reward strengthens its edges. Punishment strengthens the others'.
 */
function signsOfRoutes({ routes, punishment, rule }: Anatomy): number[] {
  if (rule !== "two_way") return routes.map(() => 1);
  const punishing = new Set(punishment);
  const majority = new Map<number, number>();
  for (const [from, to] of routes) majority.set(to, (majority.get(to) ?? 0) + (punishing.has(from) ? 1 : -1));
  return routes.map(([from, to]) => (punishing.has(from) === (majority.get(to) ?? 0) > 0 ? 1 : -1));
}

export function resolveAnatomy(graph: Graph, config: z.output<typeof learningSchema>): Anatomy {
  const chosen = (key: Exclude<keyof typeof config, "routes" | "rule" | "load">) => [
    ...beneath([key], () => select(graph, config[key])),
  ];
  const outputs = new Set(chosen("output_neurons"));
  const toOutputs = (neuron: number) =>
    [...edgesFrom(graph, neuron)].filter((edge) => outputs.has(graph.targets[edge] as number));
  const edges = chosen("kenyon_cells")
    .flatMap(toOutputs)
    .filter((edge) => graph.signs[edge] === 1);
  if (edges.length === 0)
    throw new ConfigError(["kenyon_cells"], "expected some excitatory edge to the output neurons, got none");
  const [reward, punishment] = [chosen("reward"), chosen("punishment")];
  const teachers = [...union([reward, punishment])];
  const declared = config.routes?.flatMap(({ from, to }, index) =>
    beneath(["routes", index], () => {
      const [sources, targets] = [[...select(graph, from)], [...select(graph, to)]];
      if (!sources.every((neuron) => teachers.includes(neuron)) || !targets.every((neuron) => outputs.has(neuron)))
        throw new ConfigError([], "expected a route from reward or punishment neurons to output neurons");
      return sources.flatMap((source) => targets.map((target): [number, number] => [source, target]));
    }),
  );
  const all =
    declared ??
    teachers.flatMap((from) => toOutputs(from).map((edge): [number, number] => [from, graph.targets[edge] as number]));
  if (all.length === 0)
    throw new ConfigError(
      ["routes"],
      "expected some route or edge from a dopamine neuron to an output neuron, got none",
    );
  const routes = [...new Map(all.map((route) => [String(route), route])).values()];
  const anatomy = { edges, reward, punishment, nitric_oxide: chosen("nitric_oxide"), routes };
  return config.rule === "two_way" ? twoWay(anatomy) : anatomy;
}

export class Mushroom {
  /** All that has been learned: each plastic edge's traces, and then each member's dopamine trace. */
  readonly state: Float64Array;
  readonly #address: number;
  readonly #members: Int32Array;
  readonly #firstMember: number;
  readonly #firstEdge: number;
  readonly #multipliers: Float64Array[];

  constructor(
    private readonly network: Simulator,
    anatomy: Anatomy,
    windowMs: number,
  ) {
    const { heap, graph, counts } = network;
    const { edges, routes, nitric_oxide } = anatomy;
    const signs = signsOfRoutes(anatomy);
    const ends = edges.map((edge) => [sourceOf(graph, edge), graph.targets[edge] as number]);
    const members = union([...ends, ...routes]);
    const at = (neuron = 0) => positionAbove(members, neuron) - 1;
    const traceCount = (edges.length * layout.Traces.$bytes) / 8;
    this.state = heap.array(Float64Array, traceCount + members.length);
    this.#members = members;
    this.#multipliers = edges.map((edge) => network.multiplierOf(edge));
    this.#firstMember = heap.createAll(
      layout.Member,
      Array.from(members, (neuron) => ({ neuron, makesNitricOxide: nitric_oxide.includes(neuron) })),
    );
    this.#firstEdge = heap.createAll(
      layout.PlasticEdge,
      ends.map(([from, to], index) => ({
        kenyon: at(from),
        output: at(to),
        multiplier: this.#multipliers[index]?.byteOffset ?? 0,
      })),
    );
    this.#address = heap.create(layout.Mushroom, {
      counts: counts.byteOffset,
      members: this.#firstMember,
      memberCount: members.length,
      dopamine: this.state.subarray(traceCount).byteOffset,
      routes: heap.createAll(
        layout.Route,
        routes.map(([from, to], route) => ({ teacher: at(from), output: at(to), sign: signs[route] })),
      ),
      routeCount: routes.length,
      edges: this.#firstEdge,
      traces: this.state.byteOffset,
      edgeCount: edges.length,
      seconds: windowMs / 1000,
      isTwoWay: anatomy.rule === "two_way",
    });
  }

  get multipliers(): number[] {
    return this.#multipliers.map(([value = 0]) => value);
  }

  /** Follows the network's `lesion`, whose multipliers it builds on. Without a `state`, it has learned nothing. */
  begin(state?: Float64Array): void {
    const { heap, kernel } = this.network;
    for (const [index, factor] of this.multipliers.entries())
      heap.write(this.#firstEdge + index * layout.PlasticEdge.$bytes, layout.PlasticEdge.factor, factor);
    this.state.fill(0).set(state ?? []);
    kernel.applyTraces(this.#address);
  }

  beginWindow(recruited: ReadonlySet<number>): void {
    const { heap, counts } = this.network;
    this.#members.forEach((neuron, index) => {
      const member = this.#firstMember + index * layout.Member.$bytes;
      heap.write(member, layout.Member.recruited, Number(recruited.has(neuron)));
      heap.write(member, layout.Member.earlierSpikes, counts[neuron] as number);
    });
  }

  /** The neurons that take part, and have spiked since `beginWindow`. */
  spikedInWindow(): number[] {
    const { heap, counts } = this.network;
    const earlier = (index: number) =>
      heap.read(this.#firstMember + index * layout.Member.$bytes, layout.Member.earlierSpikes);
    return [...this.#members].filter((neuron, index) => counts[neuron] !== earlier(index));
  }

  /** From the spikes since `beginWindow`. */
  learn(): void {
    this.network.kernel.learn(this.#address);
  }
}
