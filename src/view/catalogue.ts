// What the viewer is told of the things that it may show.

import type { World } from "../config/world.js";
import type { Agent } from "../policies/agent.js";
import type { Exemplar } from "../sweep/tally.js";

export const CATALOGUE_FILE = "catalogue.json";

export const modelFile = (hash: string) => `policy-${hash}.bin`;

export interface Catalogue {
  title: string | null;
  policies: Pick<Agent, "policy" | "model">[];
  scenarios: { name: string; world: World }[];
  /** Those of a bundle or a plan. A world's map is a position among `maps`, so that a large one is sent once. */
  conditions: (Agent & {
    name: string;
    world: Omit<World, "map"> & { map: number };
    best?: Exemplar;
    worst?: Exemplar;
  })[];
  maps: World["map"][];
  /** What the page shows when its address says nothing. */
  start: Record<string, string>;
  /** Of the plan. */
  seeds: string | null;
}
