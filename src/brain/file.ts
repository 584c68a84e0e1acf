// A brain as a safetensors file. docs/brains.md has the format.

import { bytesToHex } from "@noble/hashes/utils.js";
import * as z from "zod";
import { sha256 } from "#sha256";
import { parse } from "../config/parsing.js";
import { beneath, messageOf, quote, SalticidError } from "../errors.js";
import { CONTRACT, contractSchema, FINGERPRINT, requireSameContract } from "../registry/contract.js";
import { requireSameStamps, stampsOf } from "../registry/extensions.js";
import {
  type Architecture,
  architectureSchema,
  type Block,
  blocksOf,
  checkArchitecture,
  countWeights,
  extensionsOf,
  modulesOf,
} from "./architecture.js";
import { decodeTensors, encodeTensors, type Tensor } from "./safetensors.js";

const FORMAT = "salticid brain";
/** The second added layers that are not dense. A brain without any is still written as the first. */
const VERSIONS = ["1", "2"];

const worldSchema = z.record(z.string(), z.unknown());

const historySchema = z.looseObject({
  steps: z.number(),
  /** The scenarios whose starts it was trained on. */
  curriculum: z.array(z.string()),
  seeds: z.object({ training: z.string(), validation: z.string(), holdout: z.string() }),
  /** Those it was trained in, but on other maps where they have a pool. */
  holdout_worlds: z.array(worldSchema).min(1),
});

/** How a brain was trained. */
export type History = z.output<typeof historySchema>;

export interface Brain {
  architecture: Architecture;
  /** Block after block; see `blocksOf`. */
  weights: Float32Array;
  /** Null for one that was made elsewhere. */
  history: History | null;
  /** For one that was made elsewhere, the world that it was trained in, if its trainer knew. */
  world?: object | undefined;
}

const hashOfWeights = (weights: Float32Array) => bytesToHex(sha256(new Uint8Array(weights.slice().buffer)));

/** Each of a block's two tensors: its name, its shape, and where its nth number lies among the weights. */
function tensorsOf({ name, kind, suffix, inputs, outputs, first }: Block): [string, number[], (n: number) => number][] {
  return [
    [
      `${name}.weight${suffix}`,
      kind === "layer_norm" ? [outputs] : [outputs, inputs],
      (n) => first + n + Math.floor(n / inputs),
    ],
    [`${name}.bias${suffix}`, [outputs], (n) => first + n * (inputs + 1) + inputs],
  ];
}

export function encodeBrain({ architecture, weights, history, world }: Brain): Uint8Array {
  const blocks = blocksOf(modulesOf(architecture));
  const tensors = blocks.flatMap(tensorsOf).map(([name, shape, place]): [string, Tensor] => {
    const length = shape.reduce((count, side) => count * side);
    return [name, { shape, values: Float32Array.from({ length }, (_, n) => weights[place(n)] as number) }];
  });
  const metadata = {
    format: FORMAT,
    version: blocks.some(({ kind }) => kind) ? "2" : "1",
    architecture: JSON.stringify(architecture),
    history: JSON.stringify(history),
    ...(world && { world: JSON.stringify(world) }),
    weights_sha256: hashOfWeights(weights),
    fingerprint: FINGERPRINT,
    contract: JSON.stringify(CONTRACT),
    extension_interfaces: JSON.stringify(stampsOf(extensionsOf(architecture))),
  };
  return encodeTensors({ metadata, tensors: new Map(tensors) });
}

function gatherWeights(architecture: Architecture, tensors: Map<string, Tensor>): Float32Array {
  const modules = modulesOf(architecture);
  const weights = new Float32Array(countWeights(modules));
  for (const [name, shape, place] of blocksOf(modules).flatMap(tensorsOf)) {
    const tensor = tensors.get(name);
    if (String(tensor?.shape) !== String(shape))
      throw new Error(`expected a tensor ${name} of shape [${shape}], got ${tensor ? `[${tensor.shape}]` : "none"}`);
    tensor?.values.forEach((value, n) => {
      if (!Number.isFinite(value)) throw new Error(`expected finite numbers in ${name}, got ${value}`);
      weights[place(n)] = value;
    });
    tensors.delete(name);
  }
  const [stray] = tensors.keys();
  if (stray !== undefined) throw new Error(`its architecture has no place for the tensor ${quote(stray)}`);
  return weights;
}

/** `name` is what messages call the file. */
export function decodeBrain(bytes: Uint8Array, name: string): Brain {
  try {
    const { metadata, tensors } = decodeTensors(bytes);
    if (metadata.format !== FORMAT) throw new Error("it has no architecture; write it with salticid.export_policy");
    if (!VERSIONS.includes(metadata.version ?? "")) {
      const versions = `format version ${quote(metadata.version)}, and this salticid reads up to version ${VERSIONS.at(-1)}`;
      throw new SalticidError("INCOMPATIBLE", `${name} has ${versions}; upgrade salticid`);
    }
    const read = <T extends z.ZodType>(key: string, schema: T) =>
      beneath([key], () => parse(schema, JSON.parse(metadata[key] ?? "null")));
    requireSameContract(read("contract", contractSchema), name);
    if (metadata.fingerprint !== FINGERPRINT)
      throw new SalticidError(
        "INCOMPATIBLE",
        `${name} has the fingerprint ${quote(metadata.fingerprint)}; expected ${FINGERPRINT}`,
      );
    const architecture = read("architecture", architectureSchema);
    checkArchitecture(architecture);
    requireSameStamps(
      read("extension_interfaces", z.record(z.string(), z.string()).nullable()) ?? {},
      extensionsOf(architecture),
      name,
    );
    const weights = gatherWeights(architecture, tensors);
    if (metadata.weights_sha256 !== hashOfWeights(weights)) throw new Error("its weights do not match their checksum");
    const world = read("world", worldSchema.nullable());
    return { architecture, weights, history: read("history", historySchema.nullable()), ...(world && { world }) };
  } catch (cause) {
    if (cause instanceof SalticidError && cause.code === "INCOMPATIBLE") throw cause;
    throw new SalticidError("BAD_FILE", `${name} is not a usable brain: ${messageOf(cause)}`, { cause });
  }
}
