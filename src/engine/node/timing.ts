// Times `VectorEnv.step`: real steps only, with validation and every signal written.

import { randomInt } from "node:crypto";
import { registry } from "../../registry/index.js";
import { VectorEnv, type VectorEnvOptions } from "./vector-env.js";

export interface Timing {
  envs: number;
  threads: number;
  /** Of the best slice. */
  steps_per_second: number;
  ns_per_step: number;
  /** Over all the slices. */
  mean_steps_per_second: number;
}

const SLICE_MS = 100;
/** Too many for a branch predictor to learn. */
const DRAWN_ACTIONS = 2 ** 20;

export async function timeSteps(options: VectorEnvOptions, seconds: number): Promise<Timing> {
  const env = await VectorEnv.create({ ...options, autoreset: "same_step" });
  try {
    const { envs, threads } = env;
    const drawn = new Uint8Array(DRAWN_ACTIONS + envs).map(() => randomInt(registry.actions.length));
    const batches = Array.from({ length: Math.ceil(2 ** 16 / envs) + 251 }, () =>
      drawn.subarray(randomInt(DRAWN_ACTIONS)).subarray(0, envs),
    );
    const callsPerLook = Math.ceil(4096 / envs);
    env.reset({ seed: 0 });

    let [best, calls] = [0, 0];
    const started = performance.now();
    do {
      const slice = { started: performance.now(), calls };
      do
        for (const end = calls + callsPerLook; calls < end; calls++)
          env.step(batches[calls % batches.length] as Uint8Array);
      while (performance.now() - slice.started < SLICE_MS);
      // The first ticks of a batch are all alike, and so unfairly easy.
      const settled = slice.calls >= 20 || performance.now() - started >= 1000 * seconds;
      if (settled) best = Math.max(best, (1000 * envs * (calls - slice.calls)) / (performance.now() - slice.started));
    } while (performance.now() - started < 1000 * seconds || best === 0);
    const mean = (1000 * envs * calls) / (performance.now() - started);
    return { envs, threads, steps_per_second: best, ns_per_step: 1e9 / best, mean_steps_per_second: mean };
  } finally {
    await env.close();
  }
}
