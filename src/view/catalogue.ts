// What the viewer is told of the things that it may show.

import type { TaskName } from "../config/tasks.js";
import type { World } from "../config/world.js";
import type { Agent } from "../policies/agent.js";
import type { PlanMeasures } from "../rollout/measures.js";
import type { Exemplar } from "../sweep/tally.js";
import type { CurvePoint } from "../train/checkpoint.js";

export const CATALOGUE_FILE = "catalogue.json";

export const modelFile = (hash: string) => `policy-${hash}.bin`;

/** Holds one part of a bundle's `actions/` as it is, with the seed and episode of each of its rows. */
export const PART_FORMAT = { kind: "viewer part", version: 1 };

export interface StoredPart {
  seed: number[];
  episode: number[];
  actions: Uint8Array;
}

/** A training run as it stands, which the page asks for again and again. */
export const PROGRESS_FILE = "progress.bin";
export const PROGRESS_FORMAT = { kind: "viewer progress", version: 1 };
/** The policy that is that run's newest brain. */
export const LEARNER = "brain in training";

export interface Progress {
  curve: Pick<CurvePoint, "steps" | "survival" | "return" | "score">[];
  plannedSteps: number;
  isFinished: boolean;
  brain: Uint8Array;
}

export interface Catalogue {
  title: string | null;
  policies: Pick<Agent, "policy" | "model" | "params">[];
  /** The model of each task's reference brain. */
  references: Record<TaskName, string>;
  isTraining: boolean;
  scenarios: { name: string; world: World }[];
  /** Those of a bundle or a plan. A world's map is a position among `maps`, so that a large one is sent once. */
  conditions: (Agent & {
    name: string;
    world: Omit<World, "map"> & { map: number };
    /** If it ran a user's code, its position in each part of the stored actions. */
    stored?: number | undefined;
    best?: Exemplar;
    worst?: Exemplar;
  })[];
  maps: World["map"][];
  /** The files of stored actions, in order, each with its first episode. */
  parts: { file: string; seed: number; episode: number }[];
  measures: Omit<PlanMeasures, "built_in"> | null;
  /** What the page shows when its address says nothing. */
  start: Record<string, string>;
  /** Of the plan. */
  seeds: string | null;
}
