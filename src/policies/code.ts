// A user's own code as a policy. Its bytes are only text for the reader: they run only once `allowToRun` has been
// given that very copy, which nothing that opens a bundle ever does.

import * as z from "zod";
import { parse } from "../config/parsing.js";
import type { Arena } from "../engine/arena.js";
import { PolicyKind } from "../engine/generated/layout.js";
import { SalticidError } from "../errors.js";
import { EXTENSIONS } from "../registry/extensions.js";
import type { Controller, Policy } from "../rollout/policy.js";

export type Params = Record<string, unknown>;

const headerSchema = z.object({
  language: z.enum(["javascript", "python"]),
  /** The defaults. */
  params: z.record(z.string(), z.unknown()),
  extensions: z.array(z.enum(EXTENSIONS)),
  lanes: z
    .int()
    .min(1)
    .max(2 ** 16),
  /** A hash of its actions on trial episodes, where the files do not hold all of it, such as a network's weights. */
  behaviour: z.string().optional(),
  /** Each file's name and its length in characters. The first is the policy's own. */
  files: z.array(z.tuple([z.string(), z.int().min(0)])),
});

export interface Code extends Omit<z.output<typeof headerSchema>, "files"> {
  files: Map<string, string>;
}

const SIGNATURE = "salticid policy 1 ";

export const isCode = (bytes: Uint8Array) =>
  new TextDecoder().decode(bytes.subarray(0, SIGNATURE.length)) === SIGNATURE;

/** One line of JSON, and then the files as they were written. */
export function encodeCode({ files, ...header }: Code): Uint8Array {
  const lengths = [...files].map(([name, text]) => [name, text.length]);
  return new TextEncoder().encode(
    [SIGNATURE + JSON.stringify({ ...header, files: lengths }), ...files.values()].join("\n"),
  );
}

export function decodeCode(bytes: Uint8Array): Code {
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  let end = text.indexOf("\n");
  const header = parse(headerSchema, JSON.parse(text.slice(SIGNATURE.length, end < 0 ? undefined : end)));
  const files = new Map<string, string>();
  for (const [name, length] of header.files) {
    files.set(name, text.slice(end + 1, end + 1 + length));
    end += 1 + length;
  }
  return { ...header, files };
}

export interface Runnable {
  install(arena: Arena, params: Params): Controller;
  /** For a module, the folder that its packages are found from. Code without one runs on this thread only. */
  folder?: string;
  /** In place of the number in its bytes, which then only decides the size of a sweep's chunks. */
  lanes?: number;
}

const runnables = new WeakMap<Uint8Array, Runnable>();

export const allowToRun = (bytes: Uint8Array, runnable: Runnable) => void runnables.set(bytes, runnable);

export const runnableOf = (bytes: Uint8Array) => runnables.get(bytes);

/** About what a few comparisons on the host add to a step. */
const COST = 2;

export function codePolicy(bytes: Uint8Array, name: string, params: Params = {}): Policy {
  const { extensions, lanes } = decodeCode(bytes);
  const inert: Controller = {
    kernel: { kind: PolicyKind.outside },
    begin({ seed, episode }) {
      const problem = `has no actions of ${name} for seed ${seed}, episode ${episode}, and stored code is never run`;
      throw new SalticidError(
        "BAD_ARGUMENT",
        `the bundle ${problem}; expected one of its episodes, or the policy's own file`,
      );
    },
    act() {},
  };
  return {
    extensions,
    get lanes() {
      return runnableOf(bytes) ? (runnableOf(bytes)?.lanes ?? lanes) : 1;
    },
    learns: false,
    cost: COST,
    isCode: true,
    install: (arena) => runnableOf(bytes)?.install(arena, params) ?? inert,
  };
}
