// Works a finished folder's results out again, from its spikes.

import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Spikes } from "../../spiking/spikes.js";
import { damagedFile } from "../../store/files.js";
import type { Manifest } from "../../store/manifest.js";
import type { Design, RunDesign } from "./design.js";
import { partName, partsAmong, type TrialPlace, trialsOf } from "./layout.js";
import type { ExperimentResult } from "./result.js";
import { Summariser } from "./summary.js";
import { type Outcome, Tally } from "./tally.js";

export interface Recount {
  folder: string;
  manifest: Manifest;
  /** Gives the number of trials, and the multipliers, which only playing can check. */
  stored: ExperimentResult;
  design: Design;
  readPart(path: string, place: TrialPlace): Promise<Spikes>;
  onTrial?: ((run: number, trial: number, outcome: Outcome) => void) | undefined;
  signal?: AbortSignal | undefined;
}

export async function recount({
  folder,
  manifest,
  stored,
  design,
  readPart,
  onTrial,
  signal,
}: Recount): Promise<Summariser> {
  const partsOf = partsAmong(Object.keys(manifest.files));
  const summariser = new Summariser(design);
  for (const place of trialsOf({ trials: stored.trials, runs: design })) {
    const { neurons, phases } = design[place.run] as RunDesign;
    const tally = new Tally(neurons, phases);
    for (const from of partsOf(place)) {
      await setImmediate();
      signal?.throwIfAborted();
      const path = join(folder, partName(place, from));
      const spikes = await readPart(path, place);
      if (spikes.neuron.some((neuron) => neuron >>> 0 >= neurons))
        throw damagedFile(path, "it names a neuron that the graph lacks");
      tally.add(spikes);
    }
    const outcome = tally.finish(stored.runs[place.run]?.multipliers?.[place.trial] ?? null);
    summariser.add(place.run, outcome);
    onTrial?.(place.run, place.trial, outcome);
  }
  return summariser;
}
