// Kinds of predator, and how far each can detect the spider.

import { newValues, Values } from "../support/arrays";
import { clamp, rounded } from "../support/numbers";
import { TERRAIN_SLOTS, Terrain } from "../world/grid";
import { World } from "../world/world";
import { FARTHEST, scentAt } from "./derived";
import { confidence } from "./views";

/** The host fills the fields that are named as in a config. */
@unmanaged
export class Profile {
  detection_threshold: f64;
  vision_range: i32;
  smell_range: i32;
  move_interval: u32;
  olfactory: bool;
  /** The place of its name among the world's different names. */
  kind: u8;
  /** By `situationOf`, the greatest distance at which it detects the spider; −1 for none. */
  detectionRanges: Values<i16>;
  /** By distance, the strength of its smell at its own range. */
  scent: Values<f64>;
  /** By distance, how near it is for the range of the sense it hunts by. */
  nearness: Values<f64>;
}

/** @inline */
export function situationOf(spiderTerrain: Terrain, spiderMoved: i32, night: i32, fromNarrow: bool): i32 {
  return (spiderMoved * 4 + night * 2 + i32(fromNarrow)) * TERRAIN_SLOTS + spiderTerrain;
}

/** Both senses only weaken with distance, so one range says all there is to say. */
export function buildDetectionRanges(world: World, profile: Profile): Values<i16> {
  const ranges = newValues<i16>(8 * TERRAIN_SLOTS);
  for (let flags = 0; flags < 8; flags++) {
    const moved = (flags & 4) != 0;
    const night = (flags & 2) != 0;
    const fromNarrow = (flags & 1) != 0;
    for (let terrain = Terrain.open; terrain <= Terrain.deep; terrain++) {
      let range = -1;
      while (range < FARTHEST && detects(world, profile, range + 1, terrain, moved, night, fromNarrow)) range++;
      ranges.set(situationOf(terrain, i32(moved), i32(night), fromNarrow), i16(range));
    }
  }
  return ranges;
}

function detects(
  world: World,
  profile: Profile,
  distance: i32,
  terrain: Terrain,
  moved: bool,
  night: bool,
  fromNarrow: bool,
): bool {
  if (terrain == Terrain.deep) return false;
  const hiding = terrain == Terrain.inside ? world.lizard_detection_inside_penalty : 0;
  if (profile.olfactory) return scentAt(distance, profile.smell_range) - hiding >= profile.detection_threshold;

  let range = profile.vision_range;
  if (moved) range += rounded(world.lizard_detection_range_motion_bonus);
  if (terrain == Terrain.clutter) range -= rounded(world.lizard_detection_range_clutter_penalty);
  if (terrain == Terrain.narrow) range -= rounded(world.lizard_detection_range_narrow_penalty);
  if (terrain == Terrain.inside) range -= rounded(world.lizard_detection_range_inside_penalty);
  range = max(1, range);
  if (distance > range) return false;
  const bonus = moved ? world.lizard_detection_motion_bonus : 0;
  const sureness = clamp(confidence(world, distance, range, bonus, terrain, fromNarrow, night));
  return sureness - hiding >= profile.detection_threshold;
}
