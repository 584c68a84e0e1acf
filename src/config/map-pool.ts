// Pools of generated maps. A map is a pure function of its seed and shape, in every version.

import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";
import * as z from "zod";
import { beneath, ConfigError, quote } from "../errors.js";
import { hashOf } from "../registry/hash.js";
import { DEEPEST_DEAD_END, DETOUR_SIDE, drawDetour } from "./detour.js";
import { LIMITS } from "./limits.js";
import { type GameMap, resolveMap, TERRAIN, walkFrom } from "./map.js";
import { choice, expecting, real, section, whole } from "./parsing.js";
import { parseRange, type Range, refuseCount } from "./seeds.js";

export const MAP_POOL_KEYS = {
  pool: z.union([z.string(), z.number()], expecting("seeds such as 0..99")).describe("One map for each of these seeds"),
  width: whole(8, LIMITS.mapSide).default(12).describe("In cells"),
  height: whole(8, LIMITS.mapSide).default(12).describe("In cells"),
  walls: real(0, 0.3).default(0.08).describe("About this share of cells are walls"),
  clutter: real(0, 0.5).default(0.1).describe("About this share of cells are clutter"),
  gaps: real(0, 0.2).optional().describe("About this share of cells are gaps"),
  home: choice(["burrow", "patch"]).optional().describe("A walled burrow, by default, or five cells of open shelter"),
  food_steps: whole(2, 2 * LIMITS.mapSide)
    .optional()
    .describe("Food appears only this many steps from the start, or one more"),
  dead_end: whole(1, DEEPEST_DEAD_END)
    .optional()
    .describe("Makes each map a detour, with its wrong branch broken this many steps in"),
};

export const mapPoolSchema = section(MAP_POOL_KEYS);

export type MapPool = z.output<typeof mapPoolSchema>;

/** The first seed of each set of layouts. */
export const SPLITS = { train: 0, validation: 10 ** 9, test: 2 * 10 ** 9 };
export type Split = keyof typeof SPLITS;

export function seedsOfPool({ pool, width, height }: MapPool): Range {
  beneath(["pool"], () => refuseCount(pool));
  const range = parseRange(String(pool));
  if (!range || range[0] > range[1] || range[1] > LIMITS.seed)
    throw new ConfigError(["pool"], `expected a seed, or a rising range such as 0..99, got ${quote(pool)}`);
  const [count, most] = [range[1] - range[0] + 1, Math.floor(LIMITS.poolCells / (width * height))];
  if (count > most) throw new ConfigError(["pool"], `expected at most ${most} maps of this size, got ${count}`);
  return range;
}

/** The same pool, moved from the training layouts to others. */
export function inSplit(map: MapPool, split: Split): MapPool {
  const seeds = seedsOfPool(map);
  if (seeds[1] >= SPLITS.validation)
    throw new ConfigError(["pool"], `expected seeds below ${SPLITS.validation}, which keeps the rest unseen`);
  return { ...map, pool: seeds.map((seed) => seed + SPLITS[split]).join("..") };
}

/** The first seed of a world's pool, and its number of maps, if it has several. */
export function poolOf({ map }: { map: GameMap | MapPool }) {
  const [first = 0, last = 0] = "pool" in map ? seedsOfPool(map) : [];
  return last > first ? { first, size: last - first + 1 } : undefined;
}

export function checkPool(map: MapPool): void {
  if (map.dead_end === undefined) return;
  const side = (["width", "height"] as const).find((key) => map[key] < DETOUR_SIDE);
  if (side) throw new ConfigError([side], `expected at least ${DETOUR_SIDE} for a detour, got ${map[side]}`);
  const idle = (["walls", "clutter", "gaps", "home", "food_steps"] as const).find((key) => map[key]);
  if (idle) throw new ConfigError([idle], `expected none in a detour, which has its own shape, got ${map[idle]}`);
}

/** A burrow's entrance faces up. The ring around each is kept open. */
const HOMES = {
  burrow: [".....", ".EEE.", ".#I#.", ".#S#.", ".###."],
  patch: [".....", "..E..", ".ESE.", "..E..", "....."],
};
const LONGEST_STROKE = 4;
const MOST_TRIES = 1000;

type Pick = (count: number) => number;

function draw({ width, height, walls, clutter, gaps = 0, home = "burrow" }: MapPool, pick: Pick): string[] {
  const cells = Array.from({ length: height }, () => Array<string>(width).fill(TERRAIN.open));
  const paint = (x: number, y: number, symbol: string) => {
    const row = cells[y];
    if (row && x >= 0 && x < width) row[x] = symbol;
  };
  const scatter = (symbol: string, share: number) => {
    for (let left = Math.round(share * width * height); left > 0;) {
      const [x, y, across, length] = [pick(width), pick(height), pick(2), 1 + pick(LONGEST_STROKE)];
      for (let step = 0; step < length && left-- > 0; step++) paint(x + across * step, y + (1 - across) * step, symbol);
    }
  };
  scatter(TERRAIN.clutter, clutter);
  scatter(TERRAIN.wall, walls);
  scatter(TERRAIN.gap, gaps);

  const last = HOMES[home].length - 1;
  const [left, top, flipped, turned] = [pick(width - last), pick(height - last), pick(2), pick(2)];
  HOMES[home].forEach((row, along) => {
    const depth = flipped ? last - along : along;
    for (const [side, symbol] of [...row].entries())
      paint(left + (turned ? depth : side), top + (turned ? side : depth), symbol);
  });
  return cells.map((row) => row.join(""));
}

/** Pockets that the spider cannot reach are walled up. A map with too many, or with no place for food, is no good. */
function drawField(shape: MapPool, pick: Pick): GameMap | undefined {
  const { width, home, food_steps } = shape;
  const drawn = draw(shape, pick);
  const top = drawn.findIndex((row) => row.includes("S"));
  const steps = walkFrom(drawn, [drawn[top]?.indexOf("S") ?? 0, top]);
  if (steps.filter((count) => count >= 0).length < steps.length / 2) return undefined;
  const redraw = (rows: string[], draw: (symbol: string, steps: number) => string) =>
    rows.map((row, y) => row.replace(/./g, (symbol, x) => draw(symbol, steps[y * width + x] as number)));
  const map = resolveMap({
    terrain: redraw(drawn, (symbol, count) => (count >= 0 || symbol === TERRAIN.gap ? symbol : TERRAIN.wall)),
  });
  if (home === "patch") map.terrain = redraw(map.terrain, (symbol, count) => (count === 0 ? TERRAIN.entrance : symbol));
  if (food_steps === undefined) return map;
  const barren: Record<string, string> = { f: ".", b: "p" };
  map.spawn = redraw(map.spawn, (mark, count) =>
    count === food_steps || count === food_steps + 1 ? mark : (barren[mark] ?? mark),
  );
  return /[fb].*[fb]/.test(map.spawn.join("")) ? map : undefined;
}

/** Sparse layouts repeat, so each belongs to one split, by its hash. A burrow among walls or clutter never does. */
function isOfSplit(shape: MapPool, { terrain }: GameMap, seed: number): boolean {
  if (shape.dead_end === undefined && shape.home !== "patch") return true;
  const splits = Object.keys(SPLITS).length;
  return Number.parseInt(hashOf(terrain).slice(0, 8), 16) % splits === Math.floor(seed / SPLITS.validation) % splits;
}

function generateMap(shape: MapPool, seed: number): GameMap {
  const random = mersenne(seed | 0);
  const pick = (count: number) => uniformInt(random, 0, count - 1);
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const map = shape.dead_end ? drawDetour(shape.width, shape.height, shape.dead_end, pick) : drawField(shape, pick);
    if (map && isOfSplit(shape, map, seed)) return map;
  }
  const problem = `drew no usable map in ${MOST_TRIES} tries; expected a larger one, with fewer walls or nearer food`;
  throw new ConfigError(["map"], problem);
}

/** A grid meets the same pools again and again, and so does training. */
const recent = new Map<string, GameMap[]>();

export function mapsOfPool(pool: MapPool): GameMap[] {
  const key = JSON.stringify(pool);
  const [first, last] = seedsOfPool(pool);
  const maps =
    recent.get(key) ?? Array.from({ length: last - first + 1 }, (_, index) => generateMap(pool, first + index));
  if (recent.size >= 8) recent.clear();
  recent.set(key, maps);
  return maps;
}
