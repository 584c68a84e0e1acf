// Pools of generated maps. A map is a pure function of its seed and shape, in every version.

import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";
import * as z from "zod";
import { beneath, ConfigError, quote } from "../errors.js";
import { LIMITS } from "./limits.js";
import { type GameMap, resolveMap, TERRAIN, walkFrom } from "./map.js";
import { expecting, real, section, whole } from "./parsing.js";
import { parseRange, type Range, refuseCount } from "./seeds.js";

export const mapPoolSchema = section({
  pool: z.union([z.string(), z.number()], expecting("seeds such as 0..99")).describe("One map for each of these seeds"),
  width: whole(8, LIMITS.mapSide).default(12),
  height: whole(8, LIMITS.mapSide).default(12),
  walls: real(0, 0.3).default(0.08).describe("About this share of cells are walls"),
  clutter: real(0, 0.5).default(0.1).describe("About this share of cells are clutter"),
});

export type MapPool = z.output<typeof mapPoolSchema>;

export function seedsOfPool({ pool, width, height }: MapPool): Range {
  beneath(["pool"], () => refuseCount(pool));
  const range = parseRange(String(pool));
  if (!range || range[0] > range[1] || range[1] > LIMITS.seed)
    throw new ConfigError(["pool"], `expected a seed, or a rising range such as 0..99, got ${quote(pool)}`);
  const [count, most] = [range[1] - range[0] + 1, Math.floor(LIMITS.poolCells / (width * height))];
  if (count > most) throw new ConfigError(["pool"], `expected at most ${most} maps of this size, got ${count}`);
  return range;
}

/** The first seed of a world's pool, and its number of maps, if it has several. */
export function poolOf({ map }: { map: GameMap | MapPool }) {
  const [first = 0, last = 0] = "pool" in map ? seedsOfPool(map) : [];
  return last > first ? { first, size: last - first + 1 } : undefined;
}

/** Its entrance faces up, and the ring around it is kept open. */
const BURROW = [".....", ".EEE.", ".#I#.", ".#S#.", ".###."];
const LONGEST_STROKE = 4;

function draw({ width, height, walls, clutter }: MapPool, pick: (count: number) => number): string[] {
  const cells = Array.from({ length: height }, () => Array<string>(width).fill(TERRAIN.open));
  const paint = (x: number, y: number, symbol: string) => {
    const row = cells[y];
    if (row && x >= 0 && x < width) row[x] = symbol;
  };
  const scatter = (symbol: string, share: number) => {
    for (let left = Math.round(share * width * height); left > 0; ) {
      const [x, y, across, length] = [pick(width), pick(height), pick(2), 1 + pick(LONGEST_STROKE)];
      for (let step = 0; step < length && left-- > 0; step++) paint(x + across * step, y + (1 - across) * step, symbol);
    }
  };
  scatter(TERRAIN.clutter, clutter);
  scatter(TERRAIN.wall, walls);

  const last = BURROW.length - 1;
  const [left, top, flipped, turned] = [pick(width - last), pick(height - last), pick(2), pick(2)];
  BURROW.forEach((row, along) => {
    const depth = flipped ? last - along : along;
    for (const [side, symbol] of [...row].entries())
      paint(left + (turned ? depth : side), top + (turned ? side : depth), symbol);
  });
  return cells.map((row) => row.join(""));
}

/** Pockets that the spider cannot reach are walled up, and a map with too many is drawn again. */
function generateMap(shape: MapPool, seed: number): GameMap {
  const random = mersenne(seed | 0);
  for (;;) {
    const drawn = draw(shape, (count) => uniformInt(random, 0, count - 1));
    const top = drawn.findIndex((row) => row.includes("S"));
    const steps = walkFrom(drawn, [drawn[top]?.indexOf("S") ?? 0, top]);
    if (steps.filter((count) => count >= 0).length < steps.length / 2) continue;
    const reached = (x: number, y: number) => (steps[y * shape.width + x] as number) >= 0;
    const terrain = drawn.map((row, y) => row.replace(/./g, (symbol, x) => (reached(x, y) ? symbol : TERRAIN.wall)));
    return resolveMap({ terrain });
  }
}

/** A grid meets the same pool in every cell. */
let latest = { key: "", maps: [] as GameMap[] };

export function mapsOfPool(pool: MapPool): GameMap[] {
  const key = JSON.stringify(pool);
  const [first, last] = seedsOfPool(pool);
  if (latest.key !== key)
    latest = { key, maps: Array.from({ length: last - first + 1 }, (_, index) => generateMap(pool, first + index)) };
  return latest.maps;
}
