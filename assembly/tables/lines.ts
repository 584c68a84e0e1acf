// Which lines of sight are blocked, and which offsets lie in each heading's cones.

import { newValues, Values } from "../support/arrays";
import { DIRECTION_COUNT, xOf, yOf } from "../world/directions";
import { Cell, rankOf, ranksWithin, Terrain } from "../world/grid";
import { World } from "../world/world";
import { sightRadius } from "./views";

/** Entries per cell or heading: one for each rank in range, and one for all beyond. @inline */
export function rankSlots(world: World): i32 {
  return ranksWithin(world.lineRadius) + 1;
}

/** For each cell and each offset's rank, 1 if the line is blocked. */
export function buildLines(world: World): Values<u8> {
  const radius = world.lineRadius;
  const lines = newValues<u8>(world.cellCount * rankSlots(world));
  for (let index = 0; index < world.cellCount; index++) {
    const from = world.cellByIndex(index);
    if (from.terrain == Terrain.wall) continue;
    const blocked = lines.from(index * rankSlots(world));
    for (let dx = -radius; dx <= radius; dx++) {
      for (let dy = abs(dx) - radius; dy <= radius - abs(dx); dy++) {
        if (!world.contains(from.x + dx, from.y + dy)) continue;
        if (!isLineClear(world, from, dx, dy)) blocked.set(rankOf(dx, dy), 1);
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

/**
 * For day and night, each heading and each rank, the key of a clear view: twice the rank, plus 1
 * if peripheral. Whatever is out of sight has the key of no view.
 */
export function buildCones(world: World): Values<u16> {
  const slots = rankSlots(world);
  const cones = newValues<u16>(2 * DIRECTION_COUNT * slots);
  for (let index = 0; index < 2 * DIRECTION_COUNT * slots; index++) cones.set(index, u16(2 * world.blockedKey));
  for (let night = 0; night < 2; night++) {
    const radius = sightRadius(world, night != 0);
    for (let heading = 0; heading < DIRECTION_COUNT; heading++) {
      const cone = cones.from((night * DIRECTION_COUNT + heading) * slots);
      for (let dx = -radius; dx <= radius; dx++) {
        for (let dy = abs(dx) - radius; dy <= radius - abs(dx); dy++) {
          const angle = degreesBetween(heading, dx, dy);
          const rank = rankOf(dx, dy);
          if (angle <= world.fov_half_angle) cone.set(rank, u16(2 * rank));
          else if (angle <= world.peripheral_half_angle) cone.set(rank, u16(2 * rank + 1));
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
