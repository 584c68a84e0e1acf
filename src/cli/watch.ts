// A progress bar and Ctrl-C, for the commands that take a while.

import type { Progress, RunOptions } from "../sweep/pass.js";
import { formatRate, formatSeconds } from "./output.js";

async function startBar(): Promise<{ show(progress: Progress): void; stop(): void }> {
  const { SingleBar, Presets } = await import("cli-progress");
  const format = "{bar} {percentage}%  {value}/{total} episodes  {pace}";
  const bar = new SingleBar(
    { format, stream: process.stderr, clearOnComplete: true, barsize: 24, linewrap: true },
    Presets.shades_classic,
  );
  let since = { time: performance.now(), episodes: 0 };
  bar.start(1, 0, { pace: "" });
  return {
    show({ episodes, totalEpisodes, playedEpisodes, playedSteps }) {
      const seconds = (performance.now() - since.time) / 1000;
      const left = (seconds / (episodes - since.episodes)) * (totalEpisodes - episodes);
      const rate = playedSteps > 0 ? `${formatRate(playedSteps / seconds)}  ` : "";
      bar.setTotal(totalEpisodes);
      bar.update(episodes, { pace: Number.isFinite(left) ? `${rate}${formatSeconds(left)} left` : "" });
      // Reading back finished work says nothing of how long the rest will take.
      if (playedEpisodes === 0) since = { time: performance.now(), episodes };
    },
    stop: () => bar.stop(),
  };
}

/** `interruption` is the message that Ctrl-C ends with. */
export async function watched<T>(
  interruption: string,
  work: (options: Pick<RunOptions, "signal" | "onProgress">) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const interrupt = () => controller.abort(new DOMException(interruption, "AbortError"));
  const bar = process.stderr.isTTY ? await startBar() : undefined;
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
  try {
    return await work({ signal: controller.signal, onProgress: bar?.show });
  } finally {
    bar?.stop();
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
  }
}
