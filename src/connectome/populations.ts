// Named populations. A name can stand wherever neurons are chosen, in other populations too.

import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type * as z from "zod";
import { loadConfig } from "../config/node/load.js";
import { ordered, parse, type section, text } from "../config/parsing.js";
import { beneath, ConfigError } from "../errors.js";
import type { Graph } from "../spiking/graph.js";
import { type Selector, select, selectorSchema } from "../spiking/selector.js";

const SHIPPED = fileURLToPath(new URL("../../data/populations", import.meta.url));

/** Expressions use these names. */
export const named = <T extends z.ZodType>(value: T, what: string) =>
  ordered(value, `names, each with ${what}`).superRefine((entries, context) => {
    for (const name of entries.keys())
      if (!/^[a-z_]\w*$/i.test(name))
        context.addIssue({
          code: "custom",
          path: [name],
          message: "expected a name of letters, digits and underscores",
        });
  });

const populationsSchema = named(selectorSchema, "its neurons");

export const POPULATION_KEYS = {
  /** A file of more populations, or `malecns`. Only those that are used need be in the graph. */
  populations_from: text().optional(),
  populations: populationsSchema.default(new Map()),
};

export class Populations {
  /** The same graph, which knows these names. */
  readonly graph: Graph;
  /** Those that have been used, and every name that has been asked for. */
  readonly found = new Map<string, Int32Array>();
  readonly sought = new Set<string>();
  readonly #underWay = new Set<string>();

  constructor(
    graph: Graph,
    readonly selectors: ReadonlyMap<string, Selector>,
  ) {
    this.graph = { ...graph, populations: (name) => this.find(name) };
  }

  /** Inside its own selector, a name is not yet a population's, so `relay: relay` chooses the type. */
  find(name: string): Int32Array | undefined {
    this.sought.add(name);
    const selector = this.selectors.get(name);
    if (selector === undefined || this.#underWay.has(name)) return undefined;
    return this.found.getOrInsertComputed(name, () => {
      this.#underWay.add(name);
      const neurons = beneath(["populations", name], () => select(this.graph, selector));
      this.#underWay.delete(name);
      if (neurons.length === 0) throw new ConfigError(["populations", name], "expected some neurons, got none");
      return neurons;
    });
  }
}

type Given = z.output<ReturnType<typeof section<typeof POPULATION_KEYS>>> & { circuit?: object | undefined };

/** A circuit's populations need not be named again. */
export async function populationsIn(
  graph: Graph,
  { populations_from: from, populations, circuit = {} }: Given,
  folder: string,
) {
  const path = from?.toLowerCase() === "malecns" ? join(SHIPPED, "malecns.yaml") : from && resolve(folder, from);
  const more = path ? await loadConfig(path, [], (own) => parse(populationsSchema, own)) : [];
  const ofCircuit = Object.keys(circuit).flatMap((type) =>
    /^[a-z_]\w*$/i.test(type) ? [[type, { type }] as const] : [],
  );
  return new Populations(graph, new Map<string, Selector>([...ofCircuit, ...more, ...populations]));
}
