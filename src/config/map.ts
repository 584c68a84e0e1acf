// Checks a map, and chooses spawn cells for one that only has terrain and a start.

import { ConfigError, quote } from "../errors.js";
import { LIMITS } from "./limits.js";

export interface GameMap {
  terrain: string[];
  spawn: string[];
}

/** The terrain's symbols. */
export const TERRAIN = {
  open: ".",
  clutter: ":",
  narrow: "=",
  entrance: "E",
  inside: "I",
  deep: "D",
  wall: "#",
  gap: "~",
} as const;

export const TERRAIN_SYMBOLS = Object.values(TERRAIN).join("");
const SPAWN_SYMBOLS = ".fpbS";
const SHELTER = "EID";
const UNWALKABLE = "#~";

export type Point = readonly [x: number, y: number];

const symbolAt = (rows: readonly string[], [x, y]: Point): string => rows[y]?.[x] ?? TERRAIN.wall;
const neighbours = ([x, y]: Point): Point[] => [
  [x, y - 1],
  [x, y + 1],
  [x - 1, y],
  [x + 1, y],
];

function find(rows: readonly string[], symbols: string): Point[] {
  return rows.flatMap((row, y) => [...row].flatMap((symbol, x) => (symbols.includes(symbol) ? [[x, y] as const] : [])));
}

const redraw = (rows: readonly string[], draw: (symbol: string, point: Point) => string): string[] =>
  rows.map((row, y) => [...row].map((symbol, x) => draw(symbol, [x, y])).join(""));

function checkLayer(layer: string, rows: readonly string[], symbols: string, [width, height]: Point): void {
  if (rows.length !== height)
    throw new ConfigError([layer], `expected ${height} rows, as in the terrain, got ${rows.length}`);
  rows.forEach((row, y) => {
    const x = [...row].findIndex((symbol) => !symbols.includes(symbol));
    if (x >= 0) {
      throw new ConfigError(
        [layer, y],
        `expected one of ${[...symbols].join(" ")} in column ${x + 1}, got ${quote([...row][x])}`,
      );
    }
    if (row.length !== width)
      throw new ConfigError([layer, y], `expected ${width} cells, as in the first row, got ${row.length}`);
  });
}

function onlyStart(layer: string, rows: readonly string[]): Point {
  const [start, second] = find(rows, "S");
  if (!start) throw new ConfigError([layer], "expected one S, where the spider starts, got none");
  if (second) throw new ConfigError([layer, second[1]], `expected one S, got another in column ${second[0] + 1}`);
  return start;
}

/** Row by row, the steps from the start to each cell; −1 where the spider cannot reach. */
export function walkFrom(terrain: readonly string[], start: Point): Int32Array {
  const width = terrain[0]?.length ?? 0;
  const steps = new Int32Array(width * terrain.length).fill(-1);
  const indexOf = ([x, y]: Point) => y * width + x;
  steps[indexOf(start)] = 0;
  const queue = [start];
  for (const point of queue) {
    for (const next of neighbours(point)) {
      if (UNWALKABLE.includes(symbolAt(terrain, next)) || steps[indexOf(next)] !== -1) continue;
      steps[indexOf(next)] = (steps[indexOf(point)] as number) + 1;
      queue.push(next);
    }
  }
  return steps;
}

/**
 * Food may appear wherever the spider can walk outside, short of touching the shelter. Predators
 * start and patrol in the further half of that.
 */
function withSpawnCells(drawn: readonly string[]): GameMap {
  const start = onlyStart("terrain", drawn);
  const inBurrow = neighbours(start).some((point) => "ID".includes(symbolAt(drawn, point)));
  const terrain = drawn.map((row) => row.replace("S", inBurrow ? TERRAIN.deep : TERRAIN.open));
  const steps = walkFrom(terrain, start);
  const furthest = steps.reduce((most, count) => Math.max(most, count));
  const spawn = redraw(terrain, (_, point) => {
    const distance = steps[point[1] * (terrain[0]?.length ?? 0) + point[0]] as number;
    if (distance === 0) return "S";
    const byShelter = [point, ...neighbours(point)].some((cell) => SHELTER.includes(symbolAt(terrain, cell)));
    if (distance < 0 || byShelter) return ".";
    return distance > furthest / 2 ? "b" : "f";
  });
  return { terrain, spawn };
}

function checkSpawnCells({ terrain, spawn }: GameMap): void {
  onlyStart("spawn", spawn);
  for (const point of find(spawn, "fpbS")) {
    const [mark, ground] = [symbolAt(spawn, point), symbolAt(terrain, point)];
    const where = `${mark} in column ${point[0] + 1}`;
    if (UNWALKABLE.includes(ground))
      throw new ConfigError(
        ["spawn", point[1]],
        `${where} is on a ${ground === TERRAIN.gap ? "gap" : "wall"}; expected a walkable cell`,
      );
    if ("pb".includes(mark) && SHELTER.includes(ground)) {
      throw new ConfigError(
        ["spawn", point[1]],
        `${where} is in the shelter; expected a cell that a predator can walk on`,
      );
    }
  }
}

interface DrawnMap {
  terrain: readonly string[];
  spawn?: readonly string[] | undefined;
}

/** A grid meets the same few maps in every cell, and a large one is slow to check. */
const recent = new Map<string, GameMap>();

export function resolveMap(drawn: DrawnMap): GameMap {
  const key = JSON.stringify(drawn);
  const map = recent.get(key) ?? checkMap(drawn);
  if (recent.size >= 64) recent.clear();
  recent.set(key, map);
  return { terrain: [...map.terrain], spawn: [...map.spawn] };
}

function checkMap(drawn: DrawnMap): GameMap {
  const terrain = drawn.terrain.map((row) => row.toUpperCase());
  const spawn = drawn.spawn?.map((row) => row.toLowerCase().replaceAll("s", "S"));
  const size = [terrain[0]?.length ?? 0, terrain.length] as const;
  if (size.some((side) => side < 2 || side > LIMITS.mapSide)) {
    throw new ConfigError(["terrain"], `expected 2 to ${LIMITS.mapSide} cells each way, got ${size.join("×")}`);
  }
  checkLayer("terrain", terrain, spawn ? TERRAIN_SYMBOLS : `${TERRAIN_SYMBOLS}S`, size);
  if (spawn) checkLayer("spawn", spawn, SPAWN_SYMBOLS, size);
  if (!terrain.some((row) => row.includes(TERRAIN.entrance))) {
    throw new ConfigError(["terrain"], "expected at least one E, a shelter's entrance, got none");
  }
  const map = spawn ? { terrain, spawn } : withSpawnCells(terrain);
  checkSpawnCells(map);
  return map;
}

const countFoodCells = ({ spawn }: GameMap): number => spawn.join("").replace(/[^fb]/g, "").length;

export function requireRoomForFood(count: number, map: GameMap, path = ["food_count"]): void {
  const cells = countFoodCells(map);
  if (count >= cells) throw new ConfigError(path, `expected fewer than the map's ${cells} food cells, got ${count}`);
}
