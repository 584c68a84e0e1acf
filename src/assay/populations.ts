// An assay's named populations. A name can stand wherever neurons are chosen, in later populations too.

import { beneath, ConfigError } from "../errors.js";
import type { Graph } from "../spiking/graph.js";
import { type Selector, select } from "../spiking/selector.js";

export class Populations {
  /** The same graph, which knows these names. */
  readonly graph: Graph;
  /** Those that have been asked for. */
  readonly found = new Map<string, Int32Array>();
  readonly #underWay = new Set<string>();

  constructor(
    graph: Graph,
    readonly selectors: ReadonlyMap<string, Selector>,
  ) {
    this.graph = { ...graph, populations: (name) => this.find(name) };
  }

  /** Inside its own selector, a name is not yet a population's, so `relay: relay` chooses the type. */
  find(name: string): Int32Array | undefined {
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
