// The two jobs that training's threads share.

import type { Kernel } from "../engine/kernel.js";
import { LEARNERS } from "./rollout-buffer.js";

export const ROLL_OUT = 0;
export const LEARN = 1;

export interface SharedTrainer {
  trainer: number;
  groups: number;
  learners: number;
}

export const performer =
  (kernel: Kernel, { trainer, groups, learners }: SharedTrainer) =>
  (job: number, slice: number): void => {
    if (job === ROLL_OUT) for (let group = slice; group < groups; group += LEARNERS) kernel.rollOut(trainer, group);
    else {
      // Fewer learners than slices are spread evenly over them, so that they fall to different threads.
      const learner = Math.ceil((slice * learners) / LEARNERS);
      if (learner * LEARNERS < (slice + 1) * learners) kernel.learn(trainer, learner);
    }
  };
