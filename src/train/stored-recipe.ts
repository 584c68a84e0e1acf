// A recipe that an earlier version stored, as this one would have resolved it.

import * as z from "zod";
import { designSchema } from "../brain/design.js";
import { parse } from "../config/parsing.js";
import { resolveWorld } from "../config/world.js";
import { RECIPE_KEYS, type Recipe } from "./recipe.js";

const { brain: _, world: __, curriculum: ___, init: ____, ...settings } = RECIPE_KEYS;

const storedSchema = z.object({
  ...settings,
  brain: designSchema,
  worlds: z.array(z.unknown()),
  curriculum: z.array(z.looseObject({ world: z.unknown() })),
  init: z.object({ model: z.string(), modules: z.array(z.string()).nullable() }).nullable(),
});

/** Keys that came later get their defaults. A new key's default must therefore be what was done without it. */
export function readStoredRecipe(stored: unknown): Recipe {
  const { worlds, curriculum, init, ...recipe } = parse(storedSchema, stored);
  // In the order of a fresh recipe, so that a checkpoint is written again to the same bytes.
  return {
    ...recipe,
    worlds: worlds.map((world) => resolveWorld(world)),
    curriculum: curriculum.map((scenario) => ({
      ...scenario,
      world: resolveWorld(scenario.world),
    })) as Recipe["curriculum"],
    init,
  };
}
