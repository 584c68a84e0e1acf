// From a resolved map or noise back to the name that it was asked for by.

import { canonicalJson } from "../registry/hash.js";
import { MAPS } from "./maps.js";
import { NOISE_PRESETS } from "./presets.js";
import { resolveWorld } from "./world.js";

const PRESETS = { map: MAPS, noise: NOISE_PRESETS };

/** Nothing if no preset comes to that value. */
export function presetOf(key: keyof typeof PRESETS, resolved: unknown): string | undefined {
  const wanted = canonicalJson(resolved);
  return Object.keys(PRESETS[key]).find((name) => canonicalJson(resolveWorld({ [key]: name })[key]) === wanted);
}
