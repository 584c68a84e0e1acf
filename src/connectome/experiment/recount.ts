// Works a finished folder's results out again, from its spikes.

import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Spikes } from "../../spiking/network.js";
import { damagedFile } from "../../store/files.js";
import type { Manifest } from "../../store/manifest.js";
import { partName, partsAmong, type TrialPlace, trialsOf } from "./layout.js";
import { type Design, type ExperimentResult, Summariser } from "./summary.js";
import { Tally } from "./tally.js";

export interface Recount {
  folder: string;
  manifest: Manifest;
  /** Gives the number of trials and of neurons, and the multipliers, which only playing can check. */
  stored: ExperimentResult;
  design: Design;
  readPart(path: string, place: TrialPlace): Promise<Spikes>;
  signal?: AbortSignal | undefined;
}

export async function recount({ folder, manifest, stored, design, readPart, signal }: Recount): Promise<Summariser> {
  const partsOf = partsAmong(Object.keys(manifest.files));
  const summariser = new Summariser(design);
  for (const place of trialsOf({ trials: stored.trials, runs: design.runs })) {
    const tally = new Tally(stored.neurons, design.phases);
    for (const from of partsOf(place)) {
      await setImmediate();
      signal?.throwIfAborted();
      const path = join(folder, partName(place, from));
      const spikes = await readPart(path, place);
      if (spikes.neuron.some((neuron) => neuron >>> 0 >= stored.neurons))
        throw damagedFile(path, "it names a neuron that the graph lacks");
      tally.add(spikes);
    }
    summariser.add(place.run, tally.finish(stored.runs[place.run]?.multipliers?.[place.trial] ?? null));
  }
  return summariser;
}
