// The networks that an experiment's runs are played on. Runs that agree share one, so that it is built once.

import { beneath, ConfigError } from "../../errors.js";
import { canonicalJson } from "../../registry/hash.js";
import { resolveAnatomy } from "../../spiking/mushroom.js";
import { decodeLearned } from "../../spiking/node/learned.js";
import type { Source } from "../../spiking/node/sources.js";
import { checkParameters, stepsIn } from "../../spiking/parameters.js";
import type { Model } from "../../spiking/simulation.js";
import { NULL_MODELS } from "../null-models.js";
import type { RunSettings, Settings } from "./schema.js";

function modelOf({ graph }: Source, given: Settings, learnedFile: Uint8Array | undefined): Model {
  if ("tau_ms" in given) {
    const { dt_ms, tau_ms, rest_mv, reset_mv, threshold_mv, synaptic_scale } = given;
    return { graph, parameters: { dt_ms, tau_ms, rest_mv, reset_mv, threshold_mv, synaptic_scale }, learning: null };
  }
  const parameters = beneath(["parameters"], () => checkParameters(given.parameters));
  const { learning } = given;
  if (!learning) return { graph, parameters, learning: null };
  const anatomy = beneath(["learning"], () => resolveAnatomy(graph, learning));
  const windowSteps = Math.max(1, stepsIn("window_ms", given.window_ms, parameters.dt_ms));
  const learned = learnedFile && decodeLearned(learnedFile, graph, anatomy);
  return { graph, parameters, learning: { anatomy, windowSteps, learned } };
}

export class Models {
  readonly #sources = new Map<Source, Map<string, Source & { changed: number }>>();
  readonly #models = new Map<Source, Map<string, Model>>();

  constructor(private readonly learnedFile: Uint8Array | undefined) {}

  /** The null connectome that a run asks for, and the share of its edges that changed. */
  nullOf(source: Source, { null_model, null_seed }: RunSettings, seed: number) {
    if (!null_model) {
      if (null_seed === undefined) return undefined;
      throw new ConfigError(["null_seed"], "would change nothing; expected a null_model beside it");
    }
    if (this.learnedFile)
      throw new ConfigError(["null_model"], "expected no learning.load, which belongs to the real connectome");
    const made = this.#sources
      .getOrInsert(source, new Map())
      .getOrInsertComputed(`${null_model} ${null_seed ?? seed}`, () => ({
        ...source,
        ...NULL_MODELS[null_model](source.graph, null_seed ?? seed),
      }));
    if (made.changed > 0) return made;
    throw new ConfigError(
      ["null_model"],
      `expected a graph that can be changed, but ${null_model} left every edge as it was`,
    );
  }

  of(source: Source, given: Settings): Model {
    const key = canonicalJson(
      "tau_ms" in given ? { ...given, edges: null } : [given.parameters, given.learning, given.window_ms],
    );
    return this.#models
      .getOrInsert(source, new Map())
      .getOrInsertComputed(key, () => modelOf(source, given, this.learnedFile));
  }
}
