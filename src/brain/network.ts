// A plain network from another trainer, as a brain: one proposer, and nothing after it.

import * as z from "zod";
import { extensionsBehind } from "../config/extensions.js";
import { resolveWithin } from "../config/lesions.js";
import { parse, section } from "../config/parsing.js";
import { resolveWorld } from "../config/world.js";
import { beneath, ConfigError } from "../errors.js";
import { registry } from "../registry/index.js";
import { architectureSchema, checkArchitecture, countWeights, modulesOf } from "./architecture.js";
import { decodeBrain, encodeBrain } from "./file.js";

const networkSchema = section({
  observe: z.array(z.string()).nullish(),
  /** The world that it was trained in. */
  world: z.unknown().optional(),
  layers: z.unknown(),
  /** Float32 in base64: block by block (see `blocksOf`), each output's weights and then its bias. */
  weights: z.string(),
});

/** Gives the brain's file. */
export function encodeNetwork(network: unknown): Uint8Array {
  const { observe, world: given, layers, weights: text } = parse(networkSchema, network);
  const world = given === undefined || given === null ? undefined : beneath(["world"], () => resolveWorld(given));
  const inputs = observe ?? registry.signals;
  const signals = beneath(["observe"], () => registry.signalsOf(inputs));
  // Its weights on a signal that it never got are still the random ones that it began with.
  const lesion = resolveWithin(world?.withhold ?? [], extensionsBehind(inputs));
  const architecture = parse(architectureSchema, { proposers: [{ name: "network", inputs, layers }], lesion });
  checkArchitecture(architecture);
  const bytes = new Uint8Array(Buffer.from(text, "base64"));
  const expected = countWeights(modulesOf(architecture));
  if (bytes.length !== 4 * expected) {
    const problem = `expected ${expected} weights for a network that reads ${signals.length} signals`;
    throw new ConfigError(["observe"], `${problem}, got ${bytes.length / 4}; give the signals that it was trained on`);
  }
  const file = encodeBrain({ architecture, weights: new Float32Array(bytes.buffer), history: null, world });
  decodeBrain(file, "the network");
  return file;
}
