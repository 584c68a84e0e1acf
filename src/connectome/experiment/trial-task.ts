// The work on one trial: play it or carry it on, and file its spikes.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { SalticidError } from "../../errors.js";
import type { Perform } from "../../jobs/threads.js";
import { joinSpikes, type Spikes } from "../../spiking/spikes.js";
import { readAs } from "../../store/files.js";
import { writeJournaled } from "../../store/journal.js";
import type { Experiment } from "./experiment.js";
import { checkpointName, partName, type TrialPlace } from "./layout.js";
import { checkSpikesInMemory } from "./listing.js";
import type { ExperimentRun } from "./runs.js";
import { formatDigest, type Outcome, Tally } from "./tally.js";
import { stretchSteps, Trial } from "./trial.js";

/** A part ends early once it has this many, so memory stays flat however busy the network is. */
const SPIKES_IN_A_PART = 2 ** 21;

/** Where a trial's files go, and what an earlier run left there. */
export interface Filing {
  folder: string;
  /** The first step of each part. */
  parts: number[];
  /** What the folder's summary says of the trial, if it was once finished. */
  summary?: Omit<Outcome, "counts"> | undefined;
}

export interface TrialTask extends TrialPlace {
  filing: Filing | undefined;
  /** Whether to hand back every spike, and the last voltages. */
  detailed: boolean;
}

export interface TrialResult extends Outcome, TrialPlace {
  /** The first step of each part. */
  parts: number[];
  /** Played in this process, and the time spent on that alone. */
  steps: number;
  seconds: number;
  spikes?: Spikes;
  final?: { v_mv: number[]; g_mv: number[] };
}

export default function trialRunner(experiment: Experiment, signal?: AbortSignal): Perform<TrialTask, TrialResult> {
  const player = new Trial(experiment);
  const runAt = ({ run }: TrialPlace) => experiment.runs[run] as ExperimentRun;
  const newTally = (place: TrialPlace) => new Tally(runAt(place).model.graph.ids.length, runAt(place).phases);

  async function writePart(folder: string, place: TrialPlace, from: number, spikes: Spikes): Promise<void> {
    const { encodeTable, spikesTable } = await import("./tables.js");
    await writeJournaled(folder, partName(place, from), encodeTable(spikesTable(experiment, place, spikes)));
  }

  function lacksAPart({ phases, model }: ExperimentRun, parts: readonly number[], end: number): boolean {
    const held = new Set(parts);
    for (const { start, steps } of phases)
      for (let from = start; from < Math.min(end, start + steps); from += stretchSteps(experiment, model))
        if (!held.has(from)) return true;
    return false;
  }

  /** What an earlier run played, if its files hold exactly the spikes that its checkpoint or its summary vouches for. */
  async function recover(place: TrialPlace, { folder, parts: found, summary }: Filing) {
    const { readSpikes } = await import("./tables.js");
    const resume = (bytes: Uint8Array) => formatDigest(player.resume(bytes));
    const digest = summary?.digest ?? readAs(join(folder, checkpointName(place)), resume);
    const end = summary ? Number.POSITIVE_INFINITY : player.step;
    const [parts, tally] = [found.filter((from) => from < end), newTally(place)];
    if (!(summary || player.isAt(place.run, place.trial)) || lacksAPart(runAt(place), parts, end)) return undefined;
    for (const from of parts) {
      signal?.throwIfAborted();
      const spikes = await readSpikes(join(folder, partName(place, from)));
      if (spikes.neuron.some((neuron) => neuron >>> 0 >= runAt(place).model.graph.ids.length)) return undefined;
      tally.add(spikes);
      // The other columns follow from these. A file that has them right is left alone; one of format 1 gains its phase.
      await writePart(folder, place, from, spikes);
    }
    return formatDigest(tally.digest) === digest ? { parts, tally } : undefined;
  }

  function playAgain(error: unknown): undefined {
    if (!(error instanceof SalticidError && ["BAD_FILE", "INCOMPATIBLE"].includes(error.code))) throw error;
  }

  return async ({ filing, detailed, ...place }) => {
    const earlier = filing?.parts.length && !detailed ? await recover(place, filing).catch(playAgain) : undefined;
    const { parts, tally } = earlier || { parts: [] as number[], tally: newTally(place) };
    if (earlier && filing?.summary)
      return { ...place, ...tally.finish(filing.summary.mean_multiplier), parts, steps: 0, seconds: 0 };
    if (!earlier) player.begin(place.run, place.trial);
    const saveCheckpoint = () =>
      filing && writeJournaled(filing.folder, checkpointName(place), player.checkpoint(tally.digest));
    if (earlier) await saveCheckpoint();

    const resumed = player.step;
    const listed: Spikes[] = [];
    let unfiled: Spikes[] = [];
    let [from, seconds, started, inPart, inAll] = [resumed, 0, 0, 0, 0];
    async function endPart(): Promise<void> {
      seconds += (performance.now() - started) / 1000;
      if (filing && from < player.step) {
        await writePart(filing.folder, place, from, joinSpikes(unfiled));
        parts.push(from);
      }
      [unfiled, inPart, from] = [[], 0, player.step];
      await setImmediate();
      signal?.throwIfAborted();
      started = performance.now();
    }
    while (!player.finished) {
      started = performance.now();
      for (const spikes of player.playStretch()) {
        tally.add(spikes);
        inPart += spikes.step.length;
        inAll += spikes.step.length;
        if (detailed) checkSpikesInMemory(inAll);
        if (filing || detailed) unfiled.push({ step: spikes.step.slice(), neuron: spikes.neuron.slice() });
        if (detailed) listed.push(unfiled.at(-1) as Spikes);
        if (inPart >= SPIKES_IN_A_PART) await endPart();
      }
      await endPart();
      await saveCheckpoint();
    }
    // An earlier run may have cut this trial into other parts.
    const current = new Set(parts);
    for (const stale of filing?.parts ?? [])
      if (filing && !current.has(stale)) rmSync(join(filing.folder, partName(place, stale)), { force: true });
    const details = detailed && { spikes: joinSpikes(listed), final: player.simulator.voltages() };
    return {
      ...place,
      ...tally.finish(player.meanMultiplier),
      parts,
      steps: player.step - resumed,
      seconds,
      ...details,
    };
  };
}
