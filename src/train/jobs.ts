// The two jobs that training's threads share.

import type { Kernel } from "../engine/kernel.js";
import { LEARNERS } from "./gym.js";

export const ROLL_OUT = 0;
export const LEARN = 1;

export interface SharedGym {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  trainer: number;
  troops: number;
  /** One for each helper. */
  workspaces: number[];
}

export const performer =
  (kernel: Kernel, { trainer, troops }: SharedGym) =>
  (job: number, slice: number): void => {
    if (job === LEARN) kernel.learn(trainer, slice);
    else for (let troop = slice; troop < troops; troop += LEARNERS) kernel.rollOut(trainer, troop);
  };
