// The two jobs that training's threads share.

import type { Kernel } from "../engine/kernel.js";
import { LEARNERS } from "./rollout-buffer.js";

export const ROLL_OUT = 0;
export const LEARN = 1;

export interface SharedTrainer {
  trainer: number;
  groups: number;
}

export const performer =
  (kernel: Kernel, { trainer, groups }: SharedTrainer) =>
  (job: number, slice: number): void => {
    if (job === LEARN) kernel.learn(trainer, slice);
    else for (let group = slice; group < groups; group += LEARNERS) kernel.rollOut(trainer, group);
  };
