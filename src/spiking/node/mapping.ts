// A mapping file: which neurons hear each of the spider's channels, and which stand for each action.

import { resolve } from "node:path";
import * as z from "zod";
import { readConfigFile } from "../../config/node/config-file.js";
import { flag, isRecord, parse, section, text } from "../../config/parsing.js";
import { beneath, ConfigError, SalticidError } from "../../errors.js";
import { registry } from "../../registry/index.js";
import { learningSchema, resolveAnatomy } from "../mushroom.js";
import { checkDrives, checkParameters, milliseconds, parametersSchema, stepsIn, USUAL_HERTZ } from "../parameters.js";
import { CHANNELS, drivenBySource, encodePolicy, type SpikingPolicy } from "../policy-file.js";
import { select, selectorSchema } from "../selector.js";
import { decodeLearned, readLearned } from "./learned.js";
import { GRAPH_KEYS, resolveGraph } from "./sources.js";

const ACTIONS = registry.actions.map((name) => name.toLowerCase());

const mappingSchema = section({
  version: z.literal(1).optional(),
  title: text().optional(),
  ...GRAPH_KEYS,
  parameters: parametersSchema,
  window_ms: milliseconds.default(50),
  inputs: section(Object.fromEntries([...CHANNELS.keys()].map((name) => [name, selectorSchema.optional()]))),
  outputs: section(Object.fromEntries(ACTIONS.map((name) => [name, selectorSchema.optional()]))),
  learning: learningSchema.optional(),
  learn: flag().default(true),
});

function resolveMapping(config: unknown, folder: string): SpikingPolicy {
  const given = parse(mappingSchema, config);
  const { graph } = resolveGraph(given, folder);
  const parameters = beneath(["parameters"], () => checkParameters(given.parameters));
  const population = (key: "inputs" | "outputs", name: string) => [
    ...beneath([key, name], () => select(graph, given[key][name])),
  ];
  const owners = new Map<number, string>();
  const outputs = ACTIONS.map((name) => {
    const own = population("outputs", name);
    const shared = own.find((neuron) => owners.has(neuron));
    if (shared !== undefined)
      throw new ConfigError(
        ["outputs", name],
        `expected neurons of its own, got ${graph.ids[shared]}, which ${owners.get(shared)} has too`,
      );
    for (const neuron of own) owners.set(neuron, name);
    return own;
  });
  if (owners.size === 0) throw new ConfigError(["outputs"], "expected neurons for at least one action, got none");
  const { learning } = given;
  const { routes: _, rule: __, load, ...learners } = learning ?? {};
  const anatomy = learning ? beneath(["learning"], () => resolveAnatomy(graph, learning)) : null;
  if (!anatomy && !given.learn) throw new ConfigError(["learn"], "would change nothing; expected `learning` beside it");
  const selectors = [given.inputs, given.outputs, learners]
    .flatMap(Object.values)
    .filter((selector) => selector !== undefined);
  const policy = {
    graph,
    parameters,
    window_steps: Math.max(1, stepsIn("window_ms", given.window_ms, parameters.dt_ms)),
    inputs: Object.fromEntries(Object.keys(given.inputs).map((name) => [name, population("inputs", name)])),
    outputs,
    anatomy,
    arbitrary: !selectors.every((selector) => isRecord(selector) && selector.evidence),
    ...(anatomy &&
      load !== undefined && { learned: decodeLearned(readLearned(resolve(folder, load)), graph, anatomy) }),
    ...(!given.learn && { learn: false as const }),
  };
  const strongest = drivenBySource(policy).map((neurons) => ({ neurons, hertz: USUAL_HERTZ }));
  beneath(["inputs"], () => checkDrives(graph, strongest, parameters.dt_ms));
  return policy;
}

/** Gives the policy's bytes. */
export function compileMapping(path: string): Uint8Array {
  const file = readConfigFile(path);
  try {
    return encodePolicy(resolveMapping(file.value, file.folder));
  } catch (error) {
    throw error instanceof ConfigError
      ? new SalticidError("BAD_CONFIG", `${file.placeOf(error.path)}: ${error.message}`)
      : error;
  }
}
