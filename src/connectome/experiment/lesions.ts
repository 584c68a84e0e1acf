// The runs of an experiment: what each lesions, and the runs that they are compared with.

import type * as z from "zod";
import { beneath, ConfigError, quote } from "../../errors.js";
import { edgesFrom, type Graph } from "../../spiking/graph.js";
import { type GraphLesion, NO_LESION } from "../../spiking/network.js";
import { requireParallel, type Source } from "../../spiking/node/sources.js";
import { select } from "../../spiking/selector.js";
import { matchedLesion } from "../matching.js";
import type { runSchema } from "./schema.js";

export interface ExperimentRun {
  name: string;
  lesion: GraphLesion;
  /** By phase: what a control lesions from then on, because that phase drives a neuron that it had taken. */
  replacements?: Map<number, GraphLesion>;
  /** The run whose lesion this one's was matched to. */
  matches: string | null;
}

function lesionOf({ graph, edgeAt }: Source, { silence, ablate, scale, cut }: z.output<typeof runSchema>): GraphLesion {
  if (scale) beneath(["scale"], () => requireParallel(scale));
  const scaled = (scale?.edge ?? []).map((edge, at) => {
    if (edge < graph.targets.length) return edgeAt?.[edge] ?? edge;
    throw new ConfigError(["scale", "edge", at], `expected an edge below ${graph.targets.length}, got ${edge}`);
  });
  const [from, to] = (["from", "to"] as const).map((key) =>
    cut?.[key] === undefined ? undefined : beneath(["cut", key], () => select(graph, cut[key])),
  );
  const targets = to && new Set(to);
  const severed = (from || to ? [...(from ?? graph.ids.keys())] : []).flatMap((neuron) =>
    [...edgesFrom(graph, neuron)].filter((edge) => targets?.has(graph.targets[edge] as number) ?? true),
  );
  if (cut && severed.length === 0)
    throw new ConfigError(["cut"], "expected some edge between `from` and `to`, got none");
  const factors = new Float64Array(scaled.length + severed.length);
  factors.set(scale?.factor ?? []);
  return {
    silence: beneath(["silence"], () => select(graph, silence)),
    ablate: beneath(["ablate"], () => select(graph, ablate)),
    edges: Int32Array.from(scaled.concat(severed)),
    factors,
  };
}

export const isIntact = ({ lesion }: ExperimentRun) =>
  lesion.silence.length + lesion.ablate.length + lesion.edges.length === 0;

export const lesionIn = ({ lesion, replacements }: ExperimentRun, phase: number) =>
  [...(replacements ?? [])].findLast(([from]) => from <= phase)?.[1] ?? lesion;

/** Each phase's choice rests only on the phases up to it, so that adding a phase changes no earlier one. */
function controlFor(graph: Graph, lesion: GraphLesion, sparedByPhase: Int32Array[], seed: number) {
  const spared = new Set(sparedByPhase[0]);
  const first = matchedLesion(graph, lesion, spared, seed);
  const replacements = new Map<number, GraphLesion>();
  let current = first;
  for (const [phase, neurons] of sparedByPhase.entries()) {
    for (const neuron of neurons) spared.add(neuron);
    if (![...current.silence, ...current.ablate].some((neuron) => spared.has(neuron))) continue;
    current = matchedLesion(graph, lesion, spared, seed);
    replacements.set(phase, current);
  }
  return { lesion: first, replacements };
}

/** Those that were asked for keep their places. An intact run and any controls follow. */
export function runsOf(
  source: Source,
  given: z.output<typeof runSchema>[],
  sparedByPhase: Int32Array[],
  seed: number,
): ExperimentRun[] {
  const runs: ExperimentRun[] = given.map((run, at) => ({
    name: run.name,
    lesion: beneath(["runs", at], () => lesionOf(source, run)),
    matches: null,
  }));
  const controls = runs.flatMap(({ name, lesion }, at): ExperimentRun[] => {
    const matched = () => controlFor(source.graph, lesion, sparedByPhase, seed);
    if (!given[at]?.matched_control) return [];
    return [{ name: `${name}, matched control`, ...beneath(["runs", at, "matched_control"], matched), matches: name }];
  });
  const all = [
    ...runs,
    ...(runs.some(isIntact) ? [] : [{ name: "intact", lesion: NO_LESION, matches: null }]),
    ...controls,
  ];
  const twice = all.find(({ name }, at) => all.findIndex((other) => other.name === name) < at);
  if (twice) throw new ConfigError(["runs"], `expected each name once, got ${quote(twice.name)} twice`);
  return all;
}
