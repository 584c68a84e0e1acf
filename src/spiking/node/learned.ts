// What a network has learned, as a file. It opens only with the graph, the plastic edges and the rule that made it.

import { readFileSync } from "node:fs";
import * as z from "zod";
import { parse } from "../../config/parsing.js";
import { ConfigError, unreadable } from "../../errors.js";
import { hashOf } from "../../registry/hash.js";
import { hasSignature, seal, unseal } from "../../store/container.js";
import { reserveFile, writeWhole } from "../../store/files.js";
import { type Graph, reals } from "../graph.js";
import type { Anatomy } from "../mushroom.js";

const FORMAT = { kind: "learning", version: 1 };

const bodySchema = z.object({ graph_digest: z.string(), anatomy_hash: z.string(), state: reals });

/** Gives the file's bytes, once it is known to be whole. */
export function readLearned(path: string): Uint8Array {
  try {
    const bytes = readFileSync(path);
    parse(bodySchema, unseal(FORMAT, bytes));
    return bytes;
  } catch (cause) {
    throw unreadable(path, cause);
  }
}

export function decodeLearned(bytes: Uint8Array, graph: Graph, anatomy: Anatomy): Float64Array {
  const { graph_digest, anatomy_hash, state } = parse(bodySchema, unseal(FORMAT, bytes));
  const refuse = (problem: string) => new ConfigError(["learning", "load"], problem);
  if (graph_digest !== graph.digest)
    throw refuse(
      `expected what was learned on the graph ${graph.digest.slice(0, 12)}, got that of ${graph_digest.slice(0, 12)}`,
    );
  if (anatomy_hash !== hashOf(anatomy))
    throw refuse("expected the rule, cells and routes that it was learned under, got others");
  return state;
}

/** Checks the path before any work, and gives the function that writes there. */
export function learnedWriter(path: string) {
  const real = reserveFile(path, "file of learning", (bytes) => hasSignature(FORMAT, bytes));
  return async ({ digest }: Graph, anatomy: Anatomy, state: Float64Array) =>
    void (await writeWhole(real, seal(FORMAT, { graph_digest: digest, anatomy_hash: hashOf(anatomy), state })));
}
