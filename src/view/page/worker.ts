// A Web Worker that plays one episode. Modules and expressions are compiled only here: the page may not evaluate text,
// and it can end a worker that never answers.

import { fetchKernels } from "../../engine/browser/load.js";
import { messageOf, quote } from "../../errors.js";
import { subjectOf } from "../../policies/agent.js";
import { allowStored, type ModuleHost } from "../../policies/evaluate.js";
import { Formulas } from "../../rollout/formulas.js";
import type { Observer } from "../../rollout/policy.js";
import { recordingOf } from "../../rollout/recording.js";
import { EpisodeRunner, lifetimeOf } from "../../rollout/runner.js";
import { transcribe } from "../../rollout/transcript.js";
import type { EpisodeRequest, Played, WorkerMessage } from "./background.js";
import { MOST_FRAMES } from "./frame-buffer.js";

const send = (message: WorkerMessage) => postMessage(message);

const HOST: ModuleHost = {
  console,
  requirePackage(name) {
    throw new Error(
      `a browser cannot load the package ${quote(name)}; sweep this policy with --out, and view the results`,
    );
  },
  urlOf: (name) => new URL(name, location.href).href,
  compile: (body, parameters, filename) =>
    // biome-ignore lint/security/noGlobalEval: the user named this module, and `new Function` would shift its lines.
    globalThis.eval(`(function(${parameters}){${body}})\n//# sourceURL=${filename}`),
  // The page keeps the time.
  withDeadline: (work) => work(),
};

function play({ agent, models, world, seed, episode, runsModule, recording, moves, measures }: EpisodeRequest): Played {
  if (runsModule) {
    send({ reached: null });
    allowStored(models[agent.model ?? ""] as Uint8Array, HOST);
  }
  const subject = subjectOf(agent, models, world);
  const earlier = episode % lifetimeOf(subject);
  const life = {
    seed: new Uint32Array(earlier + 1).fill(seed),
    episode: Uint32Array.from({ length: earlier + 1 }, (_, row) => episode - earlier + row),
  };
  const actions = Array.from(life.seed, (): number[] => []);
  const fired: Played["fired"] = new Map(Array.from(life.episode, (number) => [number, []]));
  let values: Played["measures"];
  const observers: Observer[] = [
    ({ row, episode, steps, action }) => {
      if (steps > 0) actions[row]?.push(action);
      if (steps > 0) fired.get(episode)?.push(rollout.firedIn(0));
      if (runsModule) send({ reached: { seed, episode, steps } });
    },
  ];
  if (measures) {
    const formulas = new Formulas({ measures: measures.definitions, reported: measures.own.map(({ name }) => name) });
    observers.push(
      transcribe(formulas, (row, transcript) => {
        if (row === earlier) values = Object.entries(formulas.reported).map(([name, of]) => [name, of(transcript)]);
      }),
    );
  }
  // Asking for components picks the full kernel, which the page has anyway.
  const rollout = new EpisodeRunner([subject], { rewardComponents: true }).start(0, life, {
    observers,
    recording,
    mostLanes: 1,
  });
  const shown = actions[earlier] as number[];
  const move = () =>
    moves !== undefined && rollout.lanes[0]?.row === earlier ? Number(moves[shown.length]) : undefined;
  while (shown.length < MOST_FRAMES && rollout.guarded(() => rollout.step(move())));
  return {
    recording: recordingOf(
      life,
      actions.map((own) => Uint8Array.from(own)),
    ),
    fired,
    measures: values,
  };
}

addEventListener("message", async ({ data }: MessageEvent<EpisodeRequest>) => {
  try {
    await fetchKernels();
    send({ played: play(data) });
  } catch (error) {
    send({ problem: messageOf(error) });
  }
});
