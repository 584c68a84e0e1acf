// The work on one trial: play it or carry it on, and file its spikes.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { LIMITS } from "../../config/limits.js";
import type { Runner } from "../../engine/node/pool.js";
import { messageOf, SalticidError } from "../../errors.js";
import { writeWhole } from "../../store/files.js";
import { SPIKES_FOLDER } from "../../sweep/bundle/kinds.js";
import type { Spikes } from "../network.js";
import type { Experiment } from "./experiment.js";
import type { Run } from "./lesions.js";
import { type Outcome, Trial } from "./trial.js";

export const CHECKPOINTS_FOLDER = "checkpoints";

export interface TrialTask {
  run: number;
  trial: number;
  out: string | undefined;
  /** Whether to hand back every spike, and the last voltages. */
  detailed: boolean;
}

export interface TrialResult extends Outcome, Pick<TrialTask, "run" | "trial"> {
  /** Played in this process, and the time spent on that alone. */
  steps: number;
  seconds: number;
  spikes?: Spikes;
  final?: { v_mv: number[]; g_mv: number[] };
}

const padded = (number: number, digits: number) => String(number).padStart(digits, "0");
export const trialName = (run: number, trial: number) => `run-${padded(run, 4)}-trial-${padded(trial, 6)}`;

function joined(pieces: readonly Spikes[]): Spikes {
  const column = (key: keyof Spikes) =>
    new Int32Array(new Uint8Array(Buffer.concat(pieces.map((piece) => new Uint8Array(piece[key].buffer)))).buffer);
  return { step: column("step"), neuron: column("neuron") };
}

export default function trialRunner(experiment: Experiment, signal?: AbortSignal): Runner<TrialTask, TrialResult> {
  const player = new Trial(experiment);
  return async ({ run, trial, out, detailed }) => {
    const checkpoint = out && join(out, CHECKPOINTS_FOLDER, `${trialName(run, trial)}.bin`);
    player.begin(run, trial);
    try {
      if (checkpoint && !detailed && existsSync(checkpoint)) player.resume(readFileSync(checkpoint));
    } catch (cause) {
      throw new SalticidError("BAD_FILE", `${checkpoint}: ${messageOf(cause)}; delete it to play that trial again`, {
        cause,
      });
    }
    const resumed = player.step;
    const pieces: Spikes[] = [];
    let [seconds, held] = [0, 0];
    const keep = ({ step, neuron }: Spikes) => {
      held += step.length;
      if (held > LIMITS.spikesAtOnce) {
        const remedy = detailed ? "write them to a folder instead" : "lower checkpoint_steps";
        throw new SalticidError(
          "OUT_OF_MEMORY",
          `expected at most ${LIMITS.spikesAtOnce} spikes at once, got more; ${remedy}`,
        );
      }
      pieces.push({ step: step.slice(), neuron: neuron.slice() });
    };
    while (!player.finished) {
      await setImmediate();
      signal?.throwIfAborted();
      const [from, firstPiece, started] = [player.step, pieces.length, performance.now()];
      player.playStretch(out || detailed ? keep : undefined);
      seconds += (performance.now() - started) / 1000;
      if (!out || !checkpoint) continue;
      const { encodeSpikes } = await import("./tables.js");
      const table = encodeSpikes(
        experiment,
        (experiment.runs[run] as Run).name,
        trial,
        joined(pieces.slice(firstPiece)),
      );
      await writeWhole(join(out, SPIKES_FOLDER, `${trialName(run, trial)}-from-${padded(from, 10)}.parquet`), table);
      await writeWhole(checkpoint, player.checkpoint());
      if (!detailed) pieces.length = held = 0;
    }
    const details = detailed && { spikes: joined(pieces), final: player.network.voltages() };
    return { run, trial, ...player.outcome(), steps: player.step - resumed, seconds, ...details };
  };
}
