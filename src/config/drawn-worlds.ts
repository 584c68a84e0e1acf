// The worlds that an episode may get, where a world has a pool of maps or settings that are drawn.

import { ConfigError } from "../errors.js";
import { type GameMap, requireRoomForFood } from "./map.js";
import { mapsOfPool, poolOf } from "./map-pool.js";
import { blameChange, type Change, changeResolved } from "./overrides.js";
import { drawsOf } from "./randomise.js";
import { resolveWorld, type SingleWorld, type World } from "./world.js";

let latest = { key: "", worlds: [] as World[] };

/** The world with each of the settings that an episode may draw. */
export function drawnWorldsOf(world: World): World[] {
  const { randomise, ...fixed } = world;
  if (!randomise) return [world];
  const resolveDrawn = (changes: Change[]): World => {
    try {
      const drawn = resolveWorld(changeResolved(fixed, changes));
      return fixed.withhold ? { ...drawn, withhold: [...fixed.withhold, ...(drawn.withhold ?? [])] } : drawn;
    } catch (error) {
      throw (error instanceof ConfigError && blameChange(changes, error)) || error;
    }
  };
  const key = JSON.stringify(world);
  if (latest.key !== key) latest = { key, worlds: drawsOf(randomise, poolOf(world)?.size ?? 1).map(resolveDrawn) };
  return latest.worlds;
}

/** Each world that an episode may be played in. They go through a pool's maps in turn. */
export function singleWorldsOf(world: World): SingleWorld[] {
  const [maps, drawn] = ["pool" in world.map ? mapsOfPool(world.map) : [world.map], drawnWorldsOf(world)];
  return Array.from({ length: Math.max(maps.length, drawn.length) }, (_, index) => {
    const single = { ...(drawn[index % drawn.length] as World), map: maps[index % maps.length] as GameMap };
    requireRoomForFood(single.food_count, single.map);
    return single;
  });
}
