// What the viewer is told of the things that it may show.

import type { World } from "../config/world.js";
import type { Agent } from "../policies/agent.js";
import type { PlanMeasures } from "../rollout/measures.js";
import type { Exemplar } from "../sweep/tally.js";

export const CATALOGUE_FILE = "catalogue.json";

export const modelFile = (hash: string) => `policy-${hash}.bin`;

/** Holds one part of a bundle's `actions/` as it is, with the seed and episode of each of its rows. */
export const PART_FORMAT = { kind: "viewer part", version: 1 };

export interface StoredPart {
  seed: number[];
  episode: number[];
  actions: Uint8Array;
}

export interface Catalogue {
  title: string | null;
  policies: Pick<Agent, "policy" | "model" | "params">[];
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
