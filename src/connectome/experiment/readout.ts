// The neurons whose spikes an experiment is about: one population, or several by name.

import { entriesOf, isRecord } from "../../config/parsing.js";
import { beneath } from "../../errors.js";
import type { Graph } from "../../spiking/graph.js";
import { labelNamed, SELECTOR_KEYS, type Selector, select, withRole } from "../../spiking/selector.js";
import type { Settings } from "./schema.js";

export interface Population {
  name: string;
  neurons: Int32Array;
}

/** A lone key with a plain value is taken for a label, so that a misspelt one is refused. */
function namesPopulations(graph: Pick<Graph, "ids" | "labels">, given: Record<string, unknown>): boolean {
  const entries = Object.entries(given);
  if (entries.some(([key, value]) => key !== "except" && [value].flat().some(isRecord))) return true;
  return entries.length > 1 && entries.every(([key]) => !labelNamed(graph, key) && !SELECTOR_KEYS.includes(key));
}

export function populationsOf(graph: Pick<Graph, "ids" | "labels">, given: Settings["readout"]): Population[] {
  if (isRecord(given) && namesPopulations(graph, given))
    return entriesOf(given).map(([name, own]) => ({
      name,
      neurons: beneath([name], () => select(graph, own as Selector)),
    }));
  const neurons = given === undefined ? withRole(graph, "motor") : select(graph, given as Selector);
  return neurons.length > 0 ? [{ name: "readout", neurons }] : [];
}
