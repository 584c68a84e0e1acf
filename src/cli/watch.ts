// A progress bar and Ctrl-C, for the commands that take a while.

import type { StudyProgress } from "../ablate/training.js";
import type { Progress } from "../sweep/pass.js";
import type { WorldFlags } from "./flags.js";
import { formatRate, formatSeconds } from "./output.js";
import { printable } from "./terminal.js";

/** The flags of a command that takes a while. */
export type RunFlags = WorldFlags & { out?: string; threads?: string; json?: boolean };

/** How far some work has got. */
export interface WorkStatus {
  done: number;
  total: number;
  note: string;
  /** Whether all so far was read back, which says nothing of how long the rest will take. */
  resuming?: boolean;
}

/** `seconds` have been spent on new work. */
type Gauge<P> = (progress: P, seconds: number) => WorkStatus;

export const sweepGauge: Gauge<Progress> = ({ episodes, totalEpisodes, playedEpisodes, playedSteps }, seconds) => ({
  done: episodes,
  total: totalEpisodes,
  note: `${episodes}/${totalEpisodes} episodes${playedSteps > 0 ? `  ${formatRate(playedSteps / seconds)}` : ""}`,
  resuming: playedEpisodes === 0,
});

export const trialGauge: Gauge<{ trials: number; totalTrials: number; resuming?: boolean }> = ({
  trials,
  totalTrials,
  resuming,
}) => ({
  resuming,
  done: trials,
  total: totalTrials,
  note: `${trials}/${totalTrials}`,
});

export const trainingGauge: Gauge<StudyProgress> = ({ steps, totalSteps, training }) => ({
  done: steps,
  total: totalSteps,
  note: training,
});

async function startBar<P>(gauge: Gauge<P>): Promise<{ show(progress: P): void; stop(): void }> {
  const { SingleBar, Presets } = await import("cli-progress");
  const bar = new SingleBar(
    { format: "{bar} {percentage}%  {left}  {note}", stream: process.stderr, clearOnComplete: true, barsize: 12 },
    Presets.shades_classic,
  );
  let since: { time: number; done: number } | undefined;
  bar.start(1, 0, { left: "", note: "" });
  return {
    show(progress) {
      const seconds = (performance.now() - (since?.time ?? 0)) / 1000;
      const { done, total, note, resuming } = gauge(progress, seconds);
      if (!since || resuming) since = { time: performance.now(), done };
      const left = (seconds / (done - since.done)) * (total - done);
      bar.setTotal(total);
      bar.update(done, { note: printable(note), left: Number.isFinite(left) ? `${formatSeconds(left)} left` : "" });
    },
    stop: () => bar.stop(),
  };
}

/** `interruption` is the message that Ctrl-C ends with. */
export async function watched<P, T>(
  interruption: string,
  gauge: Gauge<P>,
  work: (options: { signal: AbortSignal; onProgress: ((progress: P) => void) | undefined }) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const interrupt = () => controller.abort(new DOMException(interruption, "AbortError"));
  const bar = process.stderr.isTTY ? await startBar(gauge) : undefined;
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
  try {
    return await work({ signal: controller.signal, onProgress: bar?.show });
  } finally {
    bar?.stop();
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
  }
}
