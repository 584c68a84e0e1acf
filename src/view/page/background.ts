// Has a Web Worker play an episode, and ends the worker if a module stops answering.

import { LIMITS } from "../../config/limits.js";
import type { World } from "../../config/world.js";
import type { Agent, Models } from "../../policies/agent.js";
import { momentOf, NO_ANSWER } from "../../policies/module.js";
import type { Recording } from "../../rollout/recording.js";
import type { Catalogue } from "../catalogue.js";

export interface EpisodeRequest {
  agent: Agent;
  models: Models;
  world: World;
  seed: number;
  episode: number;
  /** Whether to evaluate the agent's model, which the user then named. */
  runsModule: boolean;
  recording?: Recording | undefined;
  /** A digit for each action, to play in place of the policy's. */
  moves?: string | undefined;
  measures: Catalogue["measures"];
}

export interface Played {
  /** Of the episode, and of the earlier ones of its life. */
  recording: Recording;
  /** By episode of that life, and then by step: the positions of the interventions that fired. */
  fired: Map<number, number[][]>;
  /** Nothing if the episode outlasts the frames that the viewer keeps. */
  measures: [name: string, value: number][] | undefined;
}

/** `reached` is sent before each call to a module, and is null for its loading. */
export type WorkerMessage =
  { reached: Parameters<typeof momentOf>[0] | null } | { played: Played } | { problem: string };

export function playInWorker(request: EpisodeRequest, signal: AbortSignal): Promise<Played> {
  const worker = new Worker("worker.js", { type: "module" });
  let watchdog: number | undefined;
  return new Promise<Played>((resolve, reject) => {
    let [reached, silentSeconds]: [Parameters<typeof momentOf>[0] | null | undefined, number] = [undefined, 0];
    // Seconds are counted, not timed, so that a page that was suspended does not blame the module.
    watchdog = window.setInterval(() => {
      if (reached === undefined || ++silentSeconds <= LIMITS.policySeconds) return;
      reject(
        new Error(`${request.agent.policy}: ${NO_ANSWER} (${reached ? momentOf(reached) : "while it was loaded"})`),
      );
    }, 1000);
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.onerror = ({ message }) => reject(new Error(message ?? "worker.js could not be loaded"));
    worker.onmessage = ({ data }: MessageEvent<WorkerMessage>) => {
      if ("reached" in data) [reached, silentSeconds] = [data.reached, 0];
      else if ("played" in data) resolve(data.played);
      else reject(new Error(data.problem));
    };
    worker.postMessage(request);
  }).finally(() => {
    clearInterval(watchdog);
    worker.terminate();
  });
}
