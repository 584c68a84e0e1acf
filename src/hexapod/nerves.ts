// Which neurons move the hexapod and which feel it. Populations are known by their names.

import type { Populations } from "../connectome/populations.js";
import { ConfigError } from "../errors.js";
import type { Simulator } from "../spiking/simulator.js";
import { type Body, LEGS } from "./body.js";

/** Two for each joint of a leg: the one that turns it forward or extends it, and its antagonist. */
const GROUPS = ["anterior", "posterior", "trochanter_extensor", "trochanter_flexor", "tibia_extensor", "tibia_flexor"];
const DESCENDING = ["dna02", "dng13", "mdn"].flatMap((name) => [`${name}_left`, `${name}_right`]);

/** Each list is in the order of the kernel's records. One that is not named is empty. */
export interface Nerves {
  motor: Int32Array[];
  banks: Int32Array[];
  descending: Int32Array[];
}

export const populationOrNone = (populations: Populations, name: string) => populations.find(name) ?? new Int32Array();

/** With `swapsSides`, each leg has the neurons of the one opposite. */
export function nervesOf(
  populations: Populations,
  wanted: { banks: boolean; descending: boolean; swapsSides?: boolean },
): Nerves {
  const legs = LEGS.map((_, leg) => LEGS[wanted.swapsSides ? leg ^ 1 : leg]);
  const find = (names: string[], isWanted = true) =>
    isWanted ? names.map((name) => populationOrNone(populations, name)) : [];
  const names = legs.flatMap((leg) => GROUPS.map((group) => `${leg}_${group}`));
  const nerves = {
    motor: find(names),
    banks: find(
      legs.map((leg) => `${leg}_bank`),
      wanted.banks,
    ),
    descending: find(DESCENDING, wanted.descending),
  };
  const owners = new Map<number, string>();
  for (const [at, name] of names.entries())
    for (const neuron of nerves.motor[at] ?? [])
      if (owners.getOrInsert(neuron, name) !== name)
        throw new ConfigError(
          ["populations", name],
          `expected neurons of its own, got ${populations.graph.ids[neuron]}, which ${owners.get(neuron)} has too`,
        );
  if (owners.size === 0)
    throw new ConfigError(["populations"], `expected some motor group for the hexapod, such as ${names[0]}`);
  return nerves;
}

/** Follows each group's spikes from now on. Gives the function that sets the torques from those since its last call. */
export function contractor(body: Body, { counts }: Simulator, nerves: Nerves): () => void {
  const totalOf = (neurons: Int32Array) =>
    neurons.reduce((total, neuron) => (total + (counts[neuron] as number)) | 0, 0);
  const groups = (["motor", "descending"] as const).flatMap((kind) =>
    nerves[kind].map((neurons, at) => ({ records: body[kind], at, neurons, earlier: totalOf(neurons) })),
  );
  const named = groups.filter(({ neurons }) => neurons.length > 0);
  return () => {
    const seconds = body.thorax.get(0, "dt");
    for (const group of named) {
      const total = totalOf(group.neurons);
      group.records.set(group.at, { rate: ((total - group.earlier) | 0) / (group.neurons.length * seconds) });
      group.earlier = total;
    }
    body.kernel.contract(body.address);
  };
}
