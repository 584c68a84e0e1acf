// A mapping file that puts a connectome in the hexapod, as the subject of a claim.

import * as z from "zod";
import { loadConfig } from "../config/node/load.js";
import { choice, parse, section, text } from "../config/parsing.js";
import type { Subject } from "../connectome/claim/claim.js";
import { POPULATION_KEYS, populationsIn } from "../connectome/populations.js";
import { beneath, ConfigError, didYouMean } from "../errors.js";
import { hashOf } from "../registry/hash.js";
import { learningSchema, resolveAnatomy } from "../spiking/mushroom.js";
import { GRAPH_KEYS, resolveGraph } from "../spiking/node/sources.js";
import { checkDrives, checkParameters, PARAMETER_KEYS, stepsIn, USUAL_HERTZ } from "../spiking/parameters.js";
import type { Model } from "../spiking/simulation.js";
import { type Arena, arenaSchema, SENSES, STEP_MS, type Wiring } from "./life.js";
import { nervesOf, populationOrNone } from "./nerves.js";

const mappingSchema = section({
  version: z.literal(1).optional(),
  title: text().optional(),
  body: choice(["hexapod"]),
  ...GRAPH_KEYS,
  parameters: section({
    ...PARAMETER_KEYS,
    refractory_ms: PARAMETER_KEYS.refractory_ms.unwrap().default(2),
    delay_ms: PARAMETER_KEYS.delay_ms.unwrap().default(1),
  }).prefault({}),
  ...POPULATION_KEYS,
  learning: learningSchema,
});

/** FlyBrain's benchmark. */
const USUAL_WORLDS = {
  training: [
    { food: [0, 0], threat: [10, 10] },
    { food: [10, 10], threat: [0, 0] },
  ],
  food: [
    { food: [0.25, 0.15], threat: [9.5, 9.5] },
    { food: [-0.25, 0.15], threat: [-9.5, 9.5], start: [0.02, -0.01], friction: 0.9, mass: 1.05, late: true },
  ],
  threat: [
    { food: [10, 10], threat: [0.1, 0] },
    { food: [-10, 10], threat: [-0.1, 0], start: [-0.01, 0.02], friction: 1.1, mass: 0.95 },
  ],
};

export const hexapodSubject = (path: string) =>
  loadConfig(path, [], async (config, folder): Promise<Subject<Arena, Wiring & Model>> => {
    const given = parse(mappingSchema, config);
    const { graph } = resolveGraph(given, folder);
    const parameters = beneath(["parameters"], () => checkParameters(given.parameters));
    const populations = await populationsIn(graph, given, folder);
    if (given.learning.load !== undefined)
      throw new ConfigError(["learning", "load"], "expected a mapping that learns from birth");
    const anatomy = beneath(["learning"], () => resolveAnatomy(populations.graph, given.learning));
    const nerves = nervesOf(populations, { banks: true, descending: true });
    const senses = SENSES.map((name) => populationOrNone(populations, name));
    const unused = [...given.populations.keys()].find((name) => !populations.found.has(name));
    if (unused)
      throw new ConfigError(
        ["populations", unused],
        `is no part of the hexapod; ${didYouMean(unused, [...populations.sought])}`,
      );
    const inputs = [...senses, ...nerves.banks].map((neurons) => ({ neurons, hertz: USUAL_HERTZ }));
    beneath(["populations"], () => checkDrives(graph, inputs, parameters.dt_ms));
    const windowSteps = beneath(["parameters"], () => stepsIn("dt_ms", STEP_MS, parameters.dt_ms));
    return {
      name: `${given.title ?? path} (arbitrary-mapping)`,
      sha256: hashOf([{ ...given, snapshot: undefined, populations: [...populations.found] }, graph.digest]),
      graph,
      anatomy,
      body: { graph, parameters, learning: { anatomy, windowSteps }, nerves, senses },
      runner: new URL("./life.js", import.meta.url),
      usualWorlds: USUAL_WORLDS,
      resolveWorld: (world) => parse(arenaSchema, world),
      hasSteadySmell: () => false,
    };
  });
