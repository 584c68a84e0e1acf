// The one interface to whatever chooses actions. The episode runner knows nothing else about a policy.

import type { Diagnostics } from "../brain/diagnostics.js";
import type { Intervention } from "../config/interventions.js";
import type { Lesioned } from "../config/lesions.js";
import type { World } from "../config/world.js";
import type { Arena, SlotHandle } from "../engine/arena.js";
import type { Policy as KernelPolicy } from "../engine/generated/layout.js";
import type { ExtensionName } from "../registry/extensions.js";
import type { Activity } from "../spiking/body.js";

export interface Policy {
  /** The extensions whose signals it reads. */
  extensions: readonly ExtensionName[];
  /** How many episodes it plays side by side. Networks need many, and scripts are fastest with one. */
  lanes: number;
  /** Whether what it learns lasts through all the episodes of a seed. */
  learns: boolean;
  /** Of one tick under it, in steps of the world. */
  cost: number;
  /** Whether it is a user's code, whose actions a bundle keeps so that it need never be run again. */
  isCode?: boolean;
  /** The parts that can be silenced whole, by name. */
  modules?: readonly string[];
  /** The names of what `readActivity` gives. */
  activityNames?: readonly string[];
  /** Mends that have changed what it does in a world, each with the first revision that has it. */
  mendsIn?(world: World): { revision: number; fault: string }[];
  /** Called once for each arena, whose conditions then take turns with the result. */
  install(arena: Arena): Controller;
}

export interface Controller {
  /** The fields of the kernel's record. Its `kind` is `outside` if `act` chooses. */
  kernel: { [Name in keyof typeof KernelPolicy]?: number };
  /** A lane's episode has just been reset. */
  begin?(lane: Lane): void;
  /** Fills in the arena's action for each of these lanes, whose percepts have been lesioned. */
  act?(lanes: readonly Lane[]): void;
  /** Wraps all calls to those two, so that code which fails or hangs ends in one clear error. */
  guard?<T>(work: () => T): T;
  /** What lay behind a lane's last action. */
  diagnosticsOf?(lane: number): Diagnostics;
  /** A number behind a lane's last action, by its position among the policy's `activityNames`. */
  readActivity?(lane: number, position: number): number;
  /** Refuses parts that the policy does not have. */
  silencerOf?(parts: readonly unknown[]): Silencer;
  /** Starts keeping each step's spikes, and gives a function that reads the last. */
  watchActivity?(): () => Activity | undefined;
}

/** Silences some parts in one lane, or undoes just that. */
export type Silencer = (lane: number, isOn: boolean) => void;

/** One of the episodes that are under way. */
export interface Lane {
  readonly index: number;
  /** The 75 signals of its last observation. */
  readonly percept: Float32Array;
  slot: SlotHandle;
  /** The episode's position among those asked for; −1 for an earlier one of its life, which only leads up to one. */
  row: number;
  seed: number;
  episode: number;
  /** Steps since the reset. */
  steps: number;
  /** That of the last step. */
  action: number;
  startsLife: boolean;
  /** Whether the last step ended the episode. */
  ended: boolean;
}

/** Hears of each episode that was asked for: once at its reset, and then after every step. */
export type Observer = (lane: Lane, controller: Controller) => void;

/** A policy in its world. */
export interface Subject {
  policy: Policy;
  /** What it cannot sense. */
  lesion: readonly Lesioned[];
  interventions?: readonly Intervention[] | undefined;
  world: World;
}
