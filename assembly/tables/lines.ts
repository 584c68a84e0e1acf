// Which lines of sight are blocked, and which offsets lie in each heading's cones.

import { newValues, Values } from "../support/arrays";
import { DIRECTION_SLOTS, xOf, yOf } from "../world/directions";
import { Cell, isWalkable, rankOf, ranksWithin, Terrain } from "../world/grid";
import { World } from "../world/world";
import { clearKey, noViewKey, sightRadius } from "./views";

/** Entries per cell or heading: one for each rank in range, and one for all beyond. @inline */
export function rankSlots(world: World): i32 {
  return ranksWithin(world.lineRadius) + 1;
}

/** For each cell and each offset's rank, its part of a view's key: whether it is blocked, and the far end's ground. */
export function buildLines(world: World): Values<u16> {
  const radius = world.lineRadius;
  const lines = newValues<u16>(world.cellCount * rankSlots(world));
  for (let index = 0; index < world.cellCount; index++) {
    const from = world.cellByIndex(index);
    if (!isWalkable(from.terrain)) continue;
    const keys = lines.from(index * rankSlots(world));
    for (let dx = -radius; dx <= radius; dx++) {
      for (let dy = abs(dx) - radius; dy <= radius - abs(dx); dy++) {
        if (!world.contains(from.x + dx, from.y + dy)) continue;
        const blocked = isLineClear(world, from, dx, dy) ? 0 : world.blockedKey;
        const key = blocked | from.shifted(world.shift(dx, dy)).ground;
        // Pages that stay untouched take no memory.
        if (key != 0) keys.set(rankOf(dx, dy), u16(key));
      }
    }
  }
  return lines;
}

/** Walks the Bresenham line. @inline */
function isLineClear(world: World, from: Cell, dx: i32, dy: i32): bool {
  const to = from.shifted(world.shift(dx, dy));
  const spanX = abs(dx);
  const spanY = -abs(dy);
  const stepX = world.shift(dx < 0 ? -1 : 1, 0);
  const stepY = world.shift(0, dy < 0 ? -1 : 1);
  let error = spanX + spanY;
  let cell = from;
  let passesEntrance = false;
  for (let between = max(spanX, -spanY) - 1; between > 0; between--) {
    const movesX = 2 * error >= spanY;
    const movesY = 2 * error <= spanX;
    error += select(spanY, 0, movesX) + select(spanX, 0, movesY);
    cell = cell.shifted(select(stepX, 0, movesX) + select(stepY, 0, movesY));
    if (cell.terrain == Terrain.wall || cell.terrain == Terrain.clutter) return false;
    if (cell.terrain == Terrain.entrance) passesEntrance = true;
  }
  if (from.sheltered) return true;
  return to.terrain != Terrain.deep && (to.terrain != Terrain.inside || passesEntrance);
}

/** For day and night, each rank and each heading: the rest of a view's key, or the key of no view. */
export function buildCones(world: World): Values<u16> {
  const entries = rankSlots(world) * DIRECTION_SLOTS;
  const cones = newValues<u16>(2 * entries);
  for (let index = 0; index < 2 * entries; index++) cones.set(index, u16(noViewKey(world)));
  for (let night = 0; night < 2; night++) {
    const radius = sightRadius(world, night != 0);
    for (let dx = -radius; dx <= radius; dx++) {
      for (let dy = abs(dx) - radius; dy <= radius - abs(dx); dy++) {
        const rank = rankOf(dx, dy);
        const keys = cones.from(night * entries + rank * DIRECTION_SLOTS);
        for (let heading = 0; heading < DIRECTION_SLOTS; heading++) {
          const angle = degreesBetween(heading, dx, dy);
          if (angle <= world.fov_half_angle) keys.set(heading, u16(clearKey(rank, false)));
          else if (angle <= world.peripheral_half_angle) keys.set(heading, u16(clearKey(rank, true)));
        }
      }
    }
  }
  return cones;
}

/** Zero if either vector is. A multiple of 45° comes out exactly, as the cones' limits are inclusive. */
function degreesBetween(heading: i32, dx: i32, dy: i32): f64 {
  const along = xOf(heading) * dx + yOf(heading) * dy;
  const across = abs(xOf(heading) * dy - yOf(heading) * dx);
  const degrees = (Math.atan2(across, along) * 180) / Math.PI;
  return across == 0 || along == 0 || across == abs(along) ? nearest(degrees) : degrees;
}
